"""Which TFLite builtins the cases reach, found by making their files and running them."""

import contextlib
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from common.core.cell import Cell
from common.core.layout import package_folder
from common.core.reference import Reference
from common.engines.pipeline import Pipeline
from common.engines.references.store import References
from common.engines.references.writer import CaseSkippedError
from common.targets import keys
from common.targets.cache import Cache
from common.targets.package import Package
from common.targets.workspace import Target, load_targets, packages_of_builtins


@dataclass
class Reached:
    held: set[str] = field(default_factory=set)  # by a file that TFLite runs
    compared: set[str] = field(default_factory=set)  # and that OpenVINO answers too


def reached_builtins(
    pipeline: Pipeline, cell: Cell, ops_folder: Path, builtins: Collection[str]
) -> Reached:
    """Each is sought in the precommit cases of its own packages, until OpenVINO answers one."""
    sought: dict[str, set[str]] = {}
    for builtin, packages in packages_of_builtins(ops_folder, sorted(builtins)).items():
        for package in packages:
            sought.setdefault(package, set()).add(builtin)
    reached, cache = Reached(), Cache()
    tensorflow_key = keys.tensorflow_side(cache)
    for package, wanted in sought.items():
        target = load_targets(package_folder(ops_folder, package))["test"]
        files = _files(References(pipeline, cache, target, 0, tensorflow_key), target, cell)
        while wanted - reached.compared and (reference := next(files, None)):
            held = {name for node in reference.manifest.facts for name in node.attrs["builtin"]}
            if news := (held & wanted) - reached.compared:
                reached.held |= news
                if pipeline.run(reference, cell, target.timeout, ops_folder=ops_folder).actual:
                    reached.compared |= news
    return reached


def _files(references: References, target: Target, cell: Cell) -> Iterator[Reference]:
    package = Package.load(target.folder)
    for case in package.cases_in(cell):
        if case.tier == "precommit" and case.id not in package.witnesses:
            with contextlib.suppress(CaseSkippedError):
                yield references.get(case, target.timeout)

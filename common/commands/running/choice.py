"""What the arguments choose: op targets, upstream-style test files, or both."""

import argparse
import os
import re
import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from common.commands import options, pytest_plan
from common.core import handover
from common.core.errors import UsageError
from common.core.layout import INSTALL_ROOT, OPS
from common.model.source import looks_like_model
from common.targets import labels
from common.targets.workspace import Target, find_ops_folder, op_names

if TYPE_CHECKING:  # it loads NumPy, which a cached run does without
    from common.known.expectations import Expectations

_BASE_IMPORT = re.compile(
    rb"^[ \t]*(?:from|import) common\b.*\b(tf\w*)_layer_test_class", re.MULTILINE
)


@dataclass(frozen=True)
class Chosen:
    ops_folder: Path
    targets: list[Target]
    broken: dict[str, str]  # op → why its BUILD.toml is refused
    paths: list[str]  # of upstream-style tests
    missing: list[str]  # paths that do not exist
    limits: list[str]  # each way in which this is less than the whole tier of every op
    every_test: bool  # false if -k, --case, a node id or a plugin may leave some tests out
    expectations: "Expectations | None"
    hidden: int  # shipped packages that a user's own ops/ keeps out of the run

    @property
    def empty(self) -> bool:
        return not (self.targets or self.broken or self.paths)

    def test_files(self) -> list[Path]:
        places = map(pytest_plan.file_of, self.paths)
        return [file for place in places for file in (*place.rglob("test_*.py"), place)]


def choose(args: argparse.Namespace) -> Chosen:
    ops_folder, expectations = find_ops_folder(), _expectations(args.expect)
    for path in (path for path in args.patterns if looks_like_model(options.path(path))):
        raise UsageError(f"{path} is a model. Check it with: layercheck model {shlex.quote(path)}")
    paths = [pattern for pattern in args.patterns if labels.is_test_path(pattern, ops_folder)]
    patterns = [pattern for pattern in args.patterns if pattern not in paths]
    missing = [path for path in paths if not pytest_plan.file_of(path).exists()]
    selection, limits, hidden = labels.Selection(), [], 0
    if patterns or not paths:
        selection = options.select(
            argparse.Namespace(**vars(args) | {"patterns": patterns}), ["test"]
        )
        chosen = {*(target.op for target in selection.targets), *selection.broken}
        everything = {*op_names(INSTALL_ROOT / OPS), *(own := op_names(ops_folder))}
        usual = everything if args.with_shipped or chosen.difference(own) else set(own)
        if chosen < usual and (patterns or args.tags or args.changed_since is not None):
            limits.append(f"{len(chosen)} of {len(usual)} ops")
        hidden = 0 if patterns else len(everything - usual)
    limits += paths
    if args.keyword:
        limits.append(shlex.join(["-k", args.keyword]))
    limits += [f"--case {case}" for case in sorted(args.case)]
    if plugins():
        limits.append(f"PYTEST_PLUGINS={plugins()}")
    present = [path for path in paths if path not in missing]
    every_test = not (args.keyword or args.case or plugins() or any("::" in p for p in paths))
    targets, broken = selection.targets, selection.broken
    return Chosen(
        ops_folder, targets, broken, present, missing, limits, every_test, expectations, hidden
    )


def _expectations(file: Path | None) -> "Expectations | None":
    if file is None:
        return None
    if not file.exists():  # which is not taken for an empty one, or a typo would pass
        raise UsageError(
            f"{file} does not exist. To start one, run the tests without --expect, and then: "
            + shlex.join([*handover.command("accept"), "--expect", options.typed_path(file)])
        )
    from common.known.expectations import Expectations

    return Expectations.load(file)


def wants_tflite(choice: Chosen) -> bool:
    """Whether the paths hold upstream's TFLite tests, which choose their frontend themselves."""
    texts = (file.read_bytes() for file in choice.test_files() if file.is_file())
    bases = {base for text in texts for base in _BASE_IMPORT.findall(text)}
    if b"tflite" in bases and (len(bases) > 1 or choice.targets):
        raise UsageError(
            "A run has one frontend, but these are TFLite tests and others. "
            "Run each kind by itself, or choose one with --frontend tflite or --frontend new."
        )
    return b"tflite" in bases


def plugins() -> str:
    """The user's own pytest plugins, which may drop a case or change its verdict."""
    return os.environ.get("PYTEST_PLUGINS", "")


def why_nothing(args: argparse.Namespace, choice: Chosen) -> str:
    if args.keyword or args.case:
        asked = f"-k {args.keyword!r}" if args.keyword else f"--case {' '.join(args.case)}"
        whole = args.tier == "nightly" or args.case or choice.paths
        wider = "" if whole else " Try --tier nightly."
        return f"{asked} selects no case.{wider} `layercheck query --cases` lists the ids."
    tier = f" in the {args.tier} tier" if args.tier else ""
    return f"There is no test{tier} in {' '.join(args.patterns) or 'these targets'}."

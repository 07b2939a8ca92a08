"""When results were made and from which files, and whether those files have changed since."""

import functools
from collections.abc import Iterable, Mapping
from datetime import datetime, timezone
from pathlib import Path

from common.core.errors import BuildError
from common.core.layout import package_folder
from common.core.verdict import Origin, Results
from common.targets import keys
from common.targets.workspace import Target, find_ops_folder, load_targets, op_names


def now(ops_folder: Path, sources: Mapping[Target, keys.Sources], files: Iterable[Path]) -> Origin:
    return Origin(
        made=datetime.now(timezone.utc).isoformat(timespec="seconds"),
        ops_folder=str(ops_folder),
        harness=keys.harness(),
        ops={target.op: found.files for target, found in sources.items()},
        files={str(file): keys.content(str(file)) for file in files if file.is_file()},
    )


class Present:
    """The files as they are now. Each is read once, however many runs ask about it."""

    def __init__(self) -> None:
        self._harness, self._here = keys.harness(), find_ops_folder()
        self._digest = functools.cache(_digest)

    def changes(self, run: Results, path: Path) -> tuple[str, ...]:
        """What is no longer as it was for the run whose results lie at this path."""
        if (origin := run.origin) is None:
            return ()
        ops_folder = Path(origin.ops_folder)
        if path.is_relative_to(self._here.parent) or not ops_folder.is_dir():
            ops_folder = self._here  # the results came from another checkout or machine
        present = op_names(ops_folder)
        ops = [
            op
            for op, digest in origin.ops.items()
            if op not in present or self._digest(package_folder(ops_folder, op)) != digest
        ]
        if run.selection is None:  # it stands for every op, so one added since counts
            known = {*origin.ops, *(case.op for case in run.cases)}
            added = (op for op in present if op not in known)
            ops += [op for op in added if not _manual(package_folder(ops_folder, op))]
        files = [
            Path(file).name
            for file, digest in origin.files.items()
            if Path(file).is_file() and keys.content(file) != digest
        ]
        return (*ops, *files, *(["layercheck"] if origin.harness != self._harness else []))


def _digest(folder: Path) -> str | None:
    try:
        return keys.verdict_sources(load_targets(folder)["test"]).files
    except BuildError:
        return None


def _manual(folder: Path) -> bool:
    try:
        return "manual" in load_targets(folder)["test"].tags
    except BuildError:
        return False

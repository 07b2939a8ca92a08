"""When results were made and from which files, and whether those files have changed since."""

import functools
from collections.abc import Iterable, Mapping
from datetime import datetime, timezone
from pathlib import Path

from msgspec.structs import replace

from common.core.layout import package_folder
from common.core.results import Origin, Results
from common.core.verdict import Verdict
from common.targets import keys
from common.targets.workspace import Target, find_ops_folder, intact_test_target, op_names

HARNESS = "layercheck"


def now(
    ops_folder: Path, sources: Mapping[Target, keys.SourceDigests], files: Iterable[Path]
) -> Origin:
    return Origin(
        made=datetime.now(timezone.utc).isoformat(timespec="seconds"),
        ops_folder=str(ops_folder),
        harness=keys.harness(),
        ops={target.op: found.files for target, found in sources.items()},
        files={str(file): keys.content(str(file)) for file in files if file.is_file()},
    )


class Present:
    """The files as they are now. Each is read once, however many runs ask about it."""

    def __init__(self, just_read: Origin | None = None) -> None:
        """`just_read` is the origin of a run that is being stored, which saves reading its ops."""
        self._harness = just_read.harness if just_read else keys.harness()
        self._here = find_ops_folder()
        self._op_names = functools.cache(op_names)
        self._digests: dict[tuple[Path, str], str | None] = {}
        if just_read:
            folder = Path(just_read.ops_folder)
            self._digests = {(folder, op): digest for op, digest in just_read.ops.items()}

    def marked(self, stored: Results, path: Path) -> Results:
        """The results that lie at this path, with each stale verdict marked."""
        changed = {run.id: self.changes(run.origin, path) for run in stored.runs}
        cases, reasons = [], set[str]()
        for case in stored.cases:
            own = changed.get(case.run, set()) & {case.op, _file_name(case), HARNESS}
            cases.append(case if case.stale == bool(own) else replace(case, stale=bool(own)))
            reasons |= own
        stale = [*sorted(reasons - {HARNESS}), *self._added(stored, path), *reasons & {HARNESS}]
        return replace(stored, cases=cases, stale=tuple(stale))

    def changes(self, origin: Origin, path: Path) -> set[str]:
        """The ops and files that are no longer as they were, and layercheck if it is not."""
        folder = self._ops_folder(origin, path)
        ops = {op for op, digest in origin.ops.items() if self._digest(folder, op) != digest}
        harness = set() if origin.harness in (None, self._harness) else {HARNESS}
        return ops | changed_files(origin) | harness

    def _added(self, stored: Results, path: Path) -> list[str]:
        """Results that stand for every op are stale when there is one that they do not have."""
        runs = stored.runs
        origin = next((run.origin for run in runs if run.selection is None), None)
        if origin is None or not origin.made:
            return []
        known = {op for run in runs if run.has_whole_ops for op in run.origin.ops}
        known |= {case.op for case in stored.cases if not case.green}  # as a broken package is
        folder = self._ops_folder(origin, path)
        added = (op for op in self._op_names(folder) if op not in known)
        return [op for op in added if not _is_manual(package_folder(folder, op))]

    def _ops_folder(self, origin: Origin, path: Path) -> Path:
        folder = Path(origin.ops_folder)
        if path.is_relative_to(self._here.parent) or not folder.is_dir():
            return self._here  # the results may have come from another checkout or machine
        return folder

    def _digest(self, ops_folder: Path, op: str) -> str | None:
        if (ops_folder, op) not in self._digests:
            target = intact_test_target(package_folder(ops_folder, op))
            self._digests[ops_folder, op] = keys.verdict_sources(target).files if target else None
        return self._digests[ops_folder, op]


def changed_files(origin: Origin) -> set[str]:
    """By name. One that is absent does not count, since results travel without their files."""
    return {
        Path(file).name
        for file, digest in origin.files.items()
        if Path(file).is_file() and keys.content(file) != digest
    }


def _file_name(case: Verdict) -> str:
    """Of an upstream-style test, whose id is pytest's."""
    return case.id.partition("::")[0].rpartition("/")[2]


def _is_manual(folder: Path) -> bool:
    target = intact_test_target(folder)
    return target is not None and "manual" in target.tags

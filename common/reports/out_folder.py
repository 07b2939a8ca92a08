"""Adding a run to `out/<cell>/`, and losing nothing that is there.

That folder has the results of the setup that ran last: its build, instruction set and device.
Those of any other setup are in a folder beside it, `<cell>@<setup>`, until that one runs again.
"""

import contextlib
import errno
import fcntl
import os
import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from msgspec.structs import replace

from common.core import released
from common.core.environment import UNKNOWN_ENVIRONMENT, Environment
from common.core.results import Results
from common.core.verdict import Verdict
from common.reports import history, own_files, results, saved_folders
from common.reports.origins import Present
from common.reports.saved_folders import FAILURES
from common.reports.terminal import note
from common.targets import keys


def require_usable(folder: Path) -> None:
    """Raises before a run what would stop it from being stored, and changes nothing."""
    require_writable(folder)
    _kept_in(folder)


def require_writable(folder: Path) -> None:
    nearest = next(place for place in (folder, *folder.parents) if os.path.lexists(place))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        number = errno.EACCES if nearest.is_dir() else errno.ENOTDIR
        raise OSError(number, os.strerror(number), str(nearest))


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Runs go on side by side, and take turns only to store what they found."""
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / ".layercheck.lock").open("a") as file:  # NFS locks a file, but no folder
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def store(
    folder: Path,
    run: Results,
    scratch: Path,
    is_obsolete: Callable[[Verdict], bool] = lambda _: False,
) -> Results:
    """Returns all that the folder then holds. The run has saved its failures in `scratch`."""
    run = replace(run, cases=[replace(case, run=run.id) for case in run.cases])
    present = Present(run.origin)
    with locked(folder):
        source, kept = folder, _kept_in(folder)
        if kept and not kept.environment.matches(run.environment):
            _set_aside(folder, kept, present)
            kept = None
        if kept is None:
            source, kept = _find_aside(folder, run.environment)
        merged = run
        if kept:
            kept = present.marked(released.outdated(kept), folder)
            merged = present.marked(history.updated(kept, run, is_obsolete), folder)
        sources = {other.id: source for other in merged.other_runs} | {run.id: scratch}
        merged = _write(folder, merged, sources)
        if kept and source != folder:
            _clear(source, kept)
        elif kept:
            _remove_replaced(folder, kept, merged)
    return merged


def is_aside(path: Path) -> bool:
    """Whether this results.json is of another setup than the one that ran last in its cell."""
    return own_files.in_cell_folder(path) and "@" in path.parent.name


def _kept_in(folder: Path) -> Results | None:
    path = folder / results.FILE_NAME
    own_files.require_free(path)
    return results.load(path) if path.exists() and path.stat().st_size else None


def _set_aside(folder: Path, kept: Results, present: Present) -> None:
    where = kept.environment
    words = [where.release, where.isa, where.device * ("." in where.device)]
    words += ["emulated" * where.emulated, keys.digest(where.setup, where.build)[:6]]
    name = re.sub(r"[^\w.-]+", "_", "-".join(filter(None, words)), flags=re.ASCII)
    aside = folder.with_name(f"{folder.name}@{name}")
    own_files.require_free(aside / results.FILE_NAME)
    _write(aside, present.marked(kept, folder), {run.id: folder for run in kept.runs})
    _clear(folder, kept)
    note(f"The results of another build, instruction set or device moved to {aside.name}.")


def _find_aside(folder: Path, where: Environment) -> tuple[Path, Results | None]:
    for path in sorted(folder.parent.glob(f"{folder.name}@*/{results.FILE_NAME}")):
        kept = _kept_in(path.parent) if own_files.is_ours(path) else None
        if kept and where != UNKNOWN_ENVIRONMENT and kept.environment.matches(where):
            return path.parent, kept
    return folder, None


def _write(folder: Path, merged: Results, sources: Mapping[str, Path]) -> Results:
    """`sources` tells by a run's id where the folders of its failures are now."""

    def brought(case: Verdict) -> Verdict:
        source = sources.get(case.run, folder)
        if not case.folder or source == folder:
            return case
        if files := saved_folders.read(_failure(source, case)):
            return replace(case, folder=saved_folders.write(folder, case.id, files))
        # A cached verdict names the folder that an earlier run saved.
        return case if _failure(folder, case).is_dir() else replace(case, folder=None)

    merged = replace(merged, cases=[brought(case) for case in merged.cases])
    results.write(folder, merged)
    return merged


def _remove_replaced(folder: Path, kept: Results, merged: Results) -> None:
    wanted = {_failure(folder, case) for case in merged.cases if case.folder}
    for saved in {_failure(folder, case) for case in kept.cases if case.folder} - wanted:
        saved_folders.remove(saved)


def _clear(folder: Path, moved: Results) -> None:
    """Removes results that have been written elsewhere."""
    junit = folder / results.JUNIT
    for path in (folder / results.FILE_NAME, junit, own_files.second_name(junit)):
        if own_files.is_ours(path):
            path.unlink()
    for case in (case for case in moved.cases if case.folder):
        saved_folders.remove(_failure(folder, case))
    for emptied in (folder / FAILURES, folder):
        with contextlib.suppress(OSError):
            emptied.rmdir()


def _failure(folder: Path, case: Verdict) -> Path:
    """Only the name is taken from the file, so that it cannot point out of the folder."""
    return folder / FAILURES / Path(case.folder or "").name

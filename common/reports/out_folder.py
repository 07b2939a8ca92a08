"""A cell's folder holds one run. This keeps a second from replacing it unannounced."""

import contextlib
import fcntl
import os
from collections.abc import Callable, Iterator
from pathlib import Path

import msgspec

from common.core.verdict import UNKNOWN_ENVIRONMENT, Environment, Results
from common.reports.results import FILE_NAME

KEEP_BOTH = "To keep both, give each run its own --out."


class _Heading(msgspec.Struct):
    environment: Environment = UNKNOWN_ENVIRONMENT
    shard: str | None = None


@contextlib.contextmanager
def claimed(folder: Path, tell: Callable[[str], None]) -> Iterator[Callable[[Results], None]]:
    """Holds the folder. Call what it gives with the results that replace those found there."""
    folder.mkdir(parents=True, exist_ok=True)
    shown, descriptor = os.path.relpath(folder), os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            tell(
                f"warning: another run is writing to {shown}. This one waits for it, and will "
                f"then replace its results. {KEEP_BOTH}"
            )
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        except OSError:  # as on NFS, which locks no folder
            tell(f"warning: {shown} cannot be locked, so see that no other run writes to it.")
        earlier = _heading(folder)

        def announce(run: Results) -> None:
            before, after = _name(earlier), _name(_Heading(run.environment, run.shard))
            if before != after and UNKNOWN_ENVIRONMENT not in (
                earlier.environment,
                run.environment,
            ):
                tell(f"warning: {shown} held results of {before}, and now of {after}. {KEEP_BOTH}")

        yield announce
    finally:
        os.close(descriptor)


def _heading(folder: Path) -> _Heading:
    try:
        return msgspec.json.decode((folder / FILE_NAME).read_bytes(), type=_Heading)
    except (OSError, ValueError):
        return _Heading()


def _name(run: _Heading) -> str:
    where = run.environment
    marks = [
        where.device_name,
        f"OpenVINO {where.openvino.partition('-')[0]}",
        where.emulated and "emulated",
        where.isa and f"isa {where.isa}",
        run.shard and f"shard {run.shard}",
    ]
    return f"{where.device} ({', '.join(str(mark) for mark in marks if mark)})"

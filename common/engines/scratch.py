"""The temporary folder through which the harness and its workers hand each other files."""

import contextlib
import shutil
from collections.abc import Iterator
from pathlib import Path

from common.core.errors import InternalError, MachineError
from common.engines.worker import StageFailedError


def emptied(folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    return folder


@contextlib.contextmanager
def blaming_a_full_disk(folder: Path) -> Iterator[None]:
    """A full disk must not pass for a fault in an engine."""
    try:
        yield
    except (StageFailedError, InternalError):
        if shutil.disk_usage(folder).free < 1 << 20:
            raise MachineError(
                f"The disk under {folder} is full. Free it, or set TMPDIR."
            ) from None
        raise

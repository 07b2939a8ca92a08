"""Writing, copying and removing the folders of failures. What a user adds to one stays."""

import contextlib
import hashlib
import itertools
import os
import re
from collections.abc import Mapping
from pathlib import Path

import msgspec

from common.core import released
from common.core.errors import UsageError
from common.core.files import read_json, write_json
from common.reports import own_files

FILE_NAME = "failure.json"
FAILURES = "failures"  # those of tests, in the cell's folder


class _Listing(msgspec.Struct):
    files: tuple[str, ...] = released.FAILURE_FILES


def write(
    cell_folder: Path, case_id: str, files: Mapping[str, bytes], under: str = FAILURES
) -> str:
    """Returns the folder's path, relative to the cell's."""
    named = {Path(name).name: content for name, content in files.items()}
    endings = itertools.chain([""], (f"-{number}" for number in itertools.count(2)))
    for ending in endings:  # the first name under which no file of the user's is in the way
        relative = f"{under}/{folder_name(case_id)}{ending}"
        folder = cell_folder / relative
        remove(folder)
        if not (folder.is_file() or any(os.path.lexists(folder / name) for name in named)):
            break
    # The list goes first, so that a folder that was left half written can still be removed.
    failure = msgspec.json.decode(named.pop(FILE_NAME))
    write_json(folder / FILE_NAME, failure | {"files": sorted(named)})
    for name, content in named.items():
        (folder / name).write_bytes(content)
    return relative


def write_find(cell_folder: Path, case_id: str, files: Mapping[str, bytes]) -> str:
    """For what `explore` finds. Returns the path to show."""
    return os.path.relpath(cell_folder / write(cell_folder, case_id, files, under="explore"))


def read(folder: Path) -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in _written(folder)}


def remove(folder: Path) -> None:
    if written := _written(folder):
        for path in written:
            path.unlink()
        with contextlib.suppress(OSError):  # it holds something of the user's
            folder.rmdir()


def folder_name(case_id: str) -> str:
    """The id itself where it is a safe file name; else a part of it and a digest."""
    safe = re.sub(r"[^\w-]+", "_", case_id, flags=re.ASCII).strip("_-")
    if safe == case_id and len(safe) <= 200:
        return safe
    return f"{safe[:80]}-{hashlib.sha256(ascii(case_id).encode()).hexdigest()[:10]}"


def _written(folder: Path) -> list[Path]:
    """The files that layercheck wrote there, with failure.json last."""
    if not own_files.is_ours(folder / FILE_NAME):
        return []
    try:
        names = read_json(folder / FILE_NAME, _Listing).files
    except UsageError:  # with no list to go by, all of it stays
        return []
    paths = (folder / Path(name).name for name in (*names, FILE_NAME))
    return [path for path in paths if path.is_file()]

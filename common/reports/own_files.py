"""Which files are layercheck's. It reads, replaces and deletes no others.

They are told by their contents, so that those of older releases count too.
"""

import os
import re
from pathlib import Path

import msgspec

from common.core.cell import ALL_CELLS
from common.core.errors import UsageError
from common.reports.terminal import note

CELL_NAME = f"({'|'.join(cell.name for cell in ALL_CELLS)})"
HEAD_BYTES = 1 << 12

_JSON_KEYS = (b'"cell"', b'"environment"', b'"openvino"', b'"device_name"')  # all ours have these
_BEGINNINGS = {
    ".md": r"## layercheck: ",
    ".html": r"<!doctype html>.*<title>layercheck report</title>",
    ".xml": rf'<\?xml[^>]*>\s*<testsuites( name="layercheck"| />|>\s*<testsuite name="{CELL_NAME})',
}


def is_ours(path: Path) -> bool:
    if not path.is_file():
        return False
    if path.suffix in _BEGINNINGS:
        with path.open("rb") as file:
            head = file.read(HEAD_BYTES).decode(errors="replace")
        return re.match(_BEGINNINGS[path.suffix], head, re.DOTALL) is not None
    content = path.read_bytes()
    if all(key in content for key in _JSON_KEYS):
        return True
    # Half a file in a cell's folder is a damaged result, which must not be passed over.
    return in_cell_folder(path) and not _is_json(content)


def in_cell_folder(path: Path) -> bool:
    return re.fullmatch(f"{CELL_NAME}(@.*)?", path.parent.name) is not None


def second_name(path: Path) -> Path:
    return path.with_name(f"layercheck-{path.name}")


def place_for(path: Path) -> Path:
    """Where to write what belongs at this path: there, or beside someone else's file."""
    if _is_free(path):
        return path
    beside = second_name(path)
    require_free(beside)
    note(f"warning: {os.path.relpath(path)} is not layercheck's, so ours is {beside.name}.")
    return beside


def require_free(path: Path) -> None:
    if not _is_free(path):
        raise UsageError(f"layercheck did not write {path}. Move it, or give another --out.")


def _is_free(path: Path) -> bool:
    return not os.path.lexists(path) or is_ours(path)


def _is_json(content: bytes) -> bool:
    try:
        msgspec.json.decode(content, type=msgspec.Raw)
    except (ValueError, RecursionError):
        return False
    return True

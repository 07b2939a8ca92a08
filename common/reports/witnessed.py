"""ops/witnesses.json: what each witness is asked and both engines' answers, to show with no run.

It judges nothing. A witness is held to the `gives` of its entry.
"""

from collections.abc import Mapping
from pathlib import Path

import msgspec
import xxhash

from common.core import layout
from common.core.errors import BuildError
from common.core.files import SCHEMA, read_json, write_atomically
from common.core.verdict import Example
from common.known.entries import KnownFailure

FILE_NAME = "witnesses.json"


class Witnessed(msgspec.Struct, frozen=True, omit_defaults=True):
    digest: str  # of the entry's `witness`, so that the answers to an older one are not shown
    example: Example
    ops: tuple[str, ...]  # TensorFlow's, in its graph
    data: tuple[str, ...]  # the types of its operands, and the kinds of value in them
    ran_in: str = ""  # the cell and the release. Empty if OpenVINO could not be asked
    message: str = ""  # what went wrong


class _WitnessesFile(msgspec.Struct, forbid_unknown_fields=True):
    schema: int = SCHEMA
    witnesses: dict[str, Witnessed] = {}  # by the entry's key


def digest(entry: KnownFailure) -> str:
    return xxhash.xxh3_64_hexdigest(repr(entry.witness).encode())


def load(ops_folder: Path) -> dict[str, Witnessed]:
    """The shipped ones, with a user's own over them."""
    paths = (home / FILE_NAME for home in layout.with_shipped(ops_folder))
    files = (read_json(path, _WitnessesFile, BuildError) for path in paths if path.exists())
    return {key: each for file in files for key, each in file.witnesses.items()}


def save(ops_folder: Path, witnesses: Mapping[str, Witnessed]) -> None:
    """With a line for each, so that a diff shows which ones changed. No shipped one is copied."""
    *shipped, _ = layout.with_shipped(ops_folder)
    copies = load(shipped[0]) if shipped else {}
    witnesses = {key: each for key, each in witnesses.items() if copies.get(key) != each}
    lines = (msgspec.json.encode({key: witnesses[key]})[1:-1] for key in sorted(witnesses))
    content = b'{"schema": %d, "witnesses": {\n%s\n}}\n' % (SCHEMA, b",\n".join(lines))
    write_atomically(ops_folder / FILE_NAME, content)

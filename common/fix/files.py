"""The files that `fix` hands back. They are checked in a folder beside their place, then moved."""

import contextlib
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from xml.sax.saxutils import quoteattr

import xxhash

from common.core.errors import UsageError
from common.engines.ir import Ir
from common.model.checking import Checking
from common.model.source import SAVED_MODEL

FRONT_MARK = "layercheck.txt"  # in a folder of ours; it holds the seal of the SavedModel there

# A seal says that `fix` wrote some files, and that they have not changed since. In an IR it is a
# comment at the end, which no program that saves the model again carries along.
_SEAL = b"<!-- Written by layercheck fix, which may replace it while its digest is %s. -->\n"
_SEAL_BYTES = len(_SEAL % (b"0" * 32))


def front_of(xml: Path) -> Path:
    return xml.with_name(f"{xml.stem}_front")


@contextlib.contextmanager
def staging(to: Path) -> Iterator[Path]:
    """The path at which to save the IR first. Raises at once if it could not then be moved."""
    if to.suffix.lower() != ".xml" or to.is_dir() or to.with_suffix(".bin").is_dir():
        raise UsageError(f"--to takes the name of the IR to write, such as model.xml, not {to}.")
    _require_room(to)
    existing = next(folder for folder in to.absolute().parents if folder.exists())
    try:
        folder = tempfile.TemporaryDirectory(prefix=".layercheck-", dir=existing)
    except OSError as error:
        raise UsageError(f"Cannot write {to}: {error.strerror}. Give --to another place.") from None
    with folder:
        yield Path(folder.name, "model.xml")


def stage(ir: Ir, xml: Path, checking: Checking) -> Ir:
    """The IR says which file it was converted from, and that must not be a temporary one."""
    text, model = ir.xml.read_bytes(), checking.request.source.path
    named = f"<input_model value={quoteattr(model)} />".encode(errors="replace")
    xml.write_bytes(re.sub(rb"<input_model value=[^>]*/>", lambda _: named, text))
    shutil.copyfile(ir.xml.with_suffix(".bin"), xml.with_suffix(".bin"))
    return Ir(xml)


def require_room_for_front(to: Path) -> None:
    front = front_of(to)
    if os.path.lexists(front) and not _is_our_front(front):
        raise UsageError(f"The model must be cut, and {front} is in the way. Give another --to.")


def deliver(staged: Path, to: Path) -> None:
    """The old .xml goes first and the new one comes last, so that no mixture can be loaded."""
    weights, front = staged.with_suffix(".bin"), front_of(staged)
    text = staged.read_bytes()
    staged.write_bytes(text + _seal(text, weights))
    if front.is_dir():
        (front / FRONT_MARK).write_bytes(_seal(b"", front / SAVED_MODEL))
        require_room_for_front(to)
    _require_room(to)  # again, since the search takes minutes
    to.parent.mkdir(parents=True, exist_ok=True)
    to.unlink(missing_ok=True)
    if _is_our_front(front_of(to)):
        _remove_front(front_of(to))
    if front.is_dir():
        shutil.copytree(front, front_of(to), dirs_exist_ok=True)
    weights.replace(to.with_suffix(".bin"))
    staged.replace(to)


def _require_room(to: Path) -> None:
    weights = to.with_suffix(".bin")
    if not os.path.lexists(to):
        if os.path.lexists(weights):
            raise UsageError(
                f"{weights} belongs to no IR, and would be lost. Move it, or give another --to."
            )
    elif not _is_our_ir(to):
        raise UsageError(
            f"{to} would be lost: fix did not write it, or it or its .bin has changed since. "
            "Move it, or give another --to."
        )


def _seal(text: bytes, file: Path) -> bytes:
    digest = xxhash.xxh3_128(text)
    with file.open("rb") as opened:
        while chunk := opened.read(1 << 20):
            digest.update(chunk)
    return _SEAL % digest.hexdigest().encode()


def _is_our_ir(xml: Path) -> bool:
    weights = xml.with_suffix(".bin")
    if not (xml.is_file() and weights.is_file()):
        return False
    text = xml.read_bytes()
    return text[-_SEAL_BYTES:] == _seal(text[:-_SEAL_BYTES], weights)


def _is_our_front(front: Path) -> bool:
    mark, model = front / FRONT_MARK, front / SAVED_MODEL
    return mark.is_file() and model.is_file() and mark.read_bytes() == _seal(b"", model)


def _remove_front(front: Path) -> None:
    """It would not fit the new IR. Whatever the user has put into the folder stays."""
    for name in (SAVED_MODEL, "fingerprint.pb", FRONT_MARK):
        (front / name).unlink(missing_ok=True)
    for folder in (front / "variables", front):
        with contextlib.suppress(OSError):
            folder.rmdir()

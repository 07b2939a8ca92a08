"""The files that `fix` hands back. They are checked in a folder beside their place, then moved."""

import contextlib
import re
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from xml.sax.saxutils import quoteattr

from common.core.errors import UsageError
from common.engines.ir import Ir
from common.model.checking import Checking

FRONT_MARK = "layercheck.txt"  # in a folder of ours, whose files may therefore be replaced


def front_of(xml: Path) -> Path:
    return xml.with_name(f"{xml.stem}_front")


@contextlib.contextmanager
def staging(to: Path) -> Iterator[Path]:
    """The path at which to save the IR first. Raises at once if it could not then be moved."""
    if to.suffix.lower() != ".xml" or to.is_dir() or to.with_suffix(".bin").is_dir():
        raise UsageError(f"--to takes the name of the IR to write, such as model.xml, not {to}.")
    if to.with_suffix(".bin").exists() and not to.exists():
        raise UsageError(
            f"{to.with_suffix('.bin')} belongs to no IR, and would be lost. Give another --to."
        )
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
    if front.exists() and not (front / FRONT_MARK).is_file():
        raise UsageError(f"The model must be cut, and {front} is in the way. Give another --to.")


def deliver(staged: Path, to: Path) -> None:
    to.parent.mkdir(parents=True, exist_ok=True)
    if front_of(staged).is_dir():
        (front_of(staged) / FRONT_MARK).write_text("layercheck fix wrote this folder.\n")
        shutil.copytree(front_of(staged), front_of(to), dirs_exist_ok=True)
    staged.with_suffix(".bin").replace(to.with_suffix(".bin"))
    staged.replace(to)

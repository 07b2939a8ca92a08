"""The arrays in one of the user's files, before they are fitted to the model's inputs."""

import csv
import math
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from common.core.errors import UsageError
from common.core.port import Port
from common.core.tensors import MAX_ARRAY_BYTES, Array, Arrays, Shape, load_arrays
from common.model.preparation import channel_axis

ARRAYS = (".npz", ".npy")
TABLES = (".csv", ".tsv")
IMAGES = (".png", ".jpg", ".jpeg", ".bmp", ".gif", ".tif", ".tiff", ".webp", ".ppm", ".pgm")
ACCEPTED = "--input takes an .npz, .npy, CSV or image file, or a folder of them."
HOW_TO_SAVE = "Write it with numpy.savez(file, name=array), one array for each input."
MAX_TABLE_BYTES = 64 << 20

# Pillow goes by a file's contents, and would hand some other formats to another program.
_FORMATS = ("PNG", "JPEG", "BMP", "GIF", "TIFF", "WEBP", "PPM")
_MODES = {1: "L", 3: "RGB", 4: "RGBA", -1: "RGB"}  # by the number of channels
_DAMAGE = (
    *(OSError, ValueError, EOFError, MemoryError, SyntaxError, OverflowError, csv.Error),
    *(zipfile.BadZipFile, zlib.error, Image.DecompressionBombError),
)


def is_image(file: Path) -> bool:
    return file.suffix.lower() in IMAGES


def load(file: Path, ports: Sequence[Port], image_size: Shape | None) -> Arrays:
    """By the names in the file, or else by that of the model's one input."""
    ending = file.suffix.lower()
    try:
        if not file.is_file():
            raise ValueError("it is not a file")
        if ending in TABLES:
            return _table(file, ports)
        if is_image(file):
            return {(port := _sole(file, ports)).name: _image(file, port, image_size)}
        if ending == ".npy" and not zipfile.is_zipfile(file):
            return {_sole(file, ports).name: _array(file)}
        arrays = load_arrays(file)
    except _DAMAGE as error:
        if "allow_pickle" in str(error):
            raise UsageError(
                f"{file} holds Python objects, which are never unpickled. "
                "Save numbers as numbers, and text with dtype=str."
            ) from None
        fix = "Mend it, or leave it out." if ending in ARRAYS + TABLES + IMAGES else ACCEPTED
        raise UsageError(f"Cannot read {file}: {str(error).rstrip('.')}. {fix}") from None
    unnamed = list(arrays) == ["arr_0"] and len(ports) == 1  # as np.savez calls such an array
    return {ports[0].name: arrays["arr_0"]} if unnamed else arrays


def _sole(file: Path, ports: Sequence[Port]) -> Port:
    if len(ports) != 1:
        takes = "; ".join(map(str, ports)) or "no input"
        raise UsageError(f"{file} names no input, and the model takes {takes}. {HOW_TO_SAVE}")
    return ports[0]


def _array(file: Path) -> Array:
    _require_size(file, MAX_ARRAY_BYTES)
    with file.open("rb") as opened:
        return np.lib.format.read_array(opened, allow_pickle=False)


def _form(port: Port) -> tuple[Shape, int, int | None]:
    """The height and width of an image, its channels, and their axis if they have one."""
    shape = (-1, -1, -1, -1) if port.shape is None else port.shape
    if len(shape) not in (2, 3, 4) or port.dtype == "string":
        return (), 0, None
    axis = channel_axis(shape)
    if len(shape) == 2 or (len(shape) == 3 and shape[axis] not in (1, 3, 4)):
        return shape[-2:], 1, None
    return shape[-3:-1] if axis == -1 else shape[-2:], shape[axis], axis


def _image(file: Path, port: Port, size: Shape | None) -> Array:
    sizes, channels, axis = _form(port)
    if channels not in _MODES:
        raise UsageError(f"{file} is an image, but the model takes {port}. {HOW_TO_SAVE}")
    with Image.open(file, formats=_FORMATS) as opened:
        if opened.mode.startswith(("I", "F")):
            raise ValueError("it has over 8 bits to a pixel, which only an .npy file would keep")
        image = (ImageOps.exif_transpose(opened) or opened).convert(_MODES[channels])
    own = image.height, image.width
    height, width = size or (n if n >= 0 else m for n, m in zip(sizes, own, strict=True))
    pixels = np.asarray(image.resize((width, height), Image.Resampling.BILINEAR))
    pixels = pixels if axis is None else np.moveaxis(np.atleast_3d(pixels), -1, axis)
    return pixels[None] if port.shape is None else pixels


def _table(file: Path, ports: Sequence[Port]) -> Arrays:
    """A row for each example. A model with several inputs needs a heading over each column."""
    rows = _rows(file)
    if len(ports) > 1:
        by_name = {port.name.removesuffix(":0").lower(): port for port in ports}
        headings, arrays = [cell.strip() for cell in rows[0]], {}
        for heading in dict.fromkeys(headings):  # an input of several values repeats its heading
            cells = np.array(rows)[1:, [each == heading for each in headings]]
            port = by_name.get(heading.removesuffix(":0").lower())
            arrays[heading] = _values(cells, port) if port else cells
        return arrays
    port = _sole(file, ports)
    if port.dtype == "string":
        headed = {cell.strip().lower() for cell in rows[0]} == {port.name.lower()}
    else:
        headed = not any(map(_is_number, rows[0]))
    return {port.name: _values(np.array(rows)[headed:], port)}


def _rows(file: Path) -> list[list[str]]:
    _require_size(file, MAX_TABLE_BYTES)
    content = file.read_bytes()
    text = content.decode("utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
    lines = text.splitlines(keepends=True)
    # Where a semicolon or a tab parts the cells, a comma may be a decimal point.
    mark = next(
        (mark for mark in "\t;" if all(mark in line for line in lines if line.strip())), ","
    )
    rows = [row for row in csv.reader(lines, delimiter=mark) if row]
    if not rows:
        raise ValueError("it is empty")
    for number, row in enumerate(rows, 1):
        if len(row) != len(rows[0]):
            raise ValueError(f"row {number} has {len(row)} cells, and the first {len(rows[0])}")
    if len(rows) * len(rows[0]) * 4 * max(len(c) for row in rows for c in row) > MAX_ARRAY_BYTES:
        raise ValueError("its cells would take over 2 GiB")
    return rows


def _values(cells: Array, port: Port) -> Array:
    if not cells.size:
        raise ValueError("it has only a heading")
    if port.dtype != "string":
        values = np.array([_number(cell) for cell in cells.ravel().tolist()])
        if values.dtype.kind == "O":
            raise ValueError("it has an integer of over 64 bits")
        whole = values.dtype.kind == "f" and bool(np.all(np.abs(values) < 2**53))
        if port.dtype.startswith(("float", "bfloat")):
            values = values.astype(np.float64)
        elif port.dtype == "bool" and np.isin(values, (0, 1)).all():
            values = values.astype(bool)
        elif whole and not np.any(values % 1):  # as np.savetxt writes integers
            values = values.astype(np.int64)
        cells = values.reshape(cells.shape)
    shape = port.shape or ()
    for row in (shape[1:], shape) if port.shape is not None else ():
        if min(row, default=0) >= 0 and math.prod(row) == cells.shape[1]:
            return cells.reshape(-1, *row)
    return cells


def _number(cell: str) -> float:
    word = cell.strip().lower()
    word = {"true": "1", "false": "0"}.get(word, word)
    try:
        return int(word) if word.lstrip("+-").isdecimal() else float(word.replace(",", "."))
    except ValueError:
        raise ValueError(f"the cell {cell[:40]!r} is not a number") from None


def _is_number(cell: str) -> bool:
    try:
        _number(cell)
    except ValueError:
        return False
    return True


def _require_size(file: Path, limit: int) -> None:
    if file.stat().st_size > limit:
        raise ValueError(f"it is over the limit of {limit >> 20:,} MiB")

"""NumPy arrays as both engines take them, and as they are stored."""

import math
import struct
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO, Any

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

from common.core import huge

Array = NDArray[Any]
Arrays = dict[str, Array]
Shape = tuple[int, ...]

BFLOAT16 = np.dtype(ml_dtypes.bfloat16)
MAX_ARRAY_BYTES = 2 << 30  # for all the arrays of one file, unpacked

_ZIP_HEADER = struct.Struct("<26xHH")  # of a member, up to the lengths of its name and its extras
_ZIP_EXTRA = struct.Struct("<HH")  # an extra's kind and length
_ZIP64_BYTES, _PADDING = 20, 0xD935  # the size of one extra, and the kind of another


def as_tensor(value: object) -> Array:
    """An array that needs no pickle: every kind of string becomes UTF-8 bytes."""
    array = np.asarray(value)
    if array.dtype.kind not in "UO":
        return array
    encoded = [item.encode() if isinstance(item, str) else item for item in array.ravel().tolist()]
    return np.array(encoded, dtype="S").reshape(array.shape)


def dtype_name(array: Array) -> str:
    """TensorFlow's name for the array's type. A quantised type is a record named after it."""
    if array.dtype.names:
        return str(array.dtype.names[0])
    return "string" if array.dtype.kind == "S" else str(array.dtype.name)


def is_float(array: Array) -> bool:
    return bool(array.dtype.kind in "fc" or array.dtype == BFLOAT16)


def join_runs(runs: Sequence[Mapping[str, Array]]) -> Arrays:
    """Several runs of one model under one set of names: `x:0`, then `x:0@2`, and so on."""
    return {
        f"{name}@{number}" if number > 1 else name: array
        for number, run in enumerate(runs, 1)
        for name, array in run.items()
    }


def split_name(name: str) -> tuple[str, int]:
    """A tensor's own name, and the run that it belongs to, counted from 1."""
    tensor, _, number = name.partition("@")
    return tensor, int(number or 1)


def split_runs(arrays: Mapping[str, Array]) -> list[Arrays]:
    runs: dict[int, Arrays] = {1: {}}
    for name, array in arrays.items():
        tensor, number = split_name(name)
        runs.setdefault(number, {})[tensor] = array
    return list(runs.values())


def save_arrays(path: Path, arrays: Mapping[str, Array]) -> None:
    path.unlink(missing_ok=True)  # an array may still be mapped from the old file
    # np.savez takes names as keywords, so it could not store a tensor called "file".
    with path.open("wb") as file, zipfile.ZipFile(file, "w") as archive:
        for name, array in arrays.items():
            entry = zipfile.ZipInfo(f"{name}.npy")
            if huge.is_huge(np.asarray(array)):
                _save_aligned(archive, entry, array, file.tell())
                continue
            with archive.open(entry, "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)


def load_arrays(path: Path, mapping: bool = False) -> Arrays:
    """With `mapping`, a huge array is a read-only view of the file, and no CRC is checked."""
    with path.open("rb") as file, zipfile.ZipFile(file) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > MAX_ARRAY_BYTES:
            raise ValueError(f"{path.name} unpacks to over {MAX_ARRAY_BYTES >> 30} GiB, the limit")
        arrays = {}
        for entry in archive.infolist():
            plain = entry.compress_type == zipfile.ZIP_STORED
            with archive.open(entry) as member:
                if mapping and plain and entry.file_size >= huge.HUGE_BYTES:
                    array = _mapped(file, entry, member)
                else:
                    array = np.lib.format.read_array(member, allow_pickle=False)
            # The format has no name for bfloat16, and keeps it as two raw bytes.
            arrays[entry.filename.removesuffix(".npy")] = (
                array.view(BFLOAT16) if array.dtype == "V2" else array
            )
    return arrays


def _save_aligned(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, array: Array, at: int) -> None:
    """NumPy's own header keeps the alignment that the padding gives."""
    start = at + _ZIP_HEADER.size + len(entry.filename.encode()) + _ZIP_EXTRA.size + _ZIP64_BYTES
    padding = -start % huge.ALIGNMENT
    entry.extra = _ZIP_EXTRA.pack(_PADDING, padding) + bytes(padding)
    header = np.lib.format.header_data_from_array_1_0(array) | {"fortran_order": False}
    with archive.open(entry, "w", force_zip64=True) as member:
        np.lib.format.write_array_header_1_0(member, header)
        huge.write(member, array)


def _mapped(file: IO[bytes], entry: zipfile.ZipInfo, member: IO[bytes]) -> Array:
    np.lib.format.read_magic(member)
    shape, by_columns, dtype = np.lib.format.read_array_header_1_0(member)
    if member.tell() + math.prod(shape) * dtype.itemsize != entry.file_size:
        raise ValueError(f"{entry.filename} is not as long as its shape says")
    file.seek(entry.header_offset)
    lengths = _ZIP_HEADER.unpack(file.read(_ZIP_HEADER.size))
    start = file.tell() + sum(lengths) + member.tell()
    if by_columns:
        return huge.mapped(file, start, shape[::-1], dtype).T
    return huge.mapped(file, start, shape, dtype)

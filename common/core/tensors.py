"""NumPy arrays as both engines take them, and as they are stored."""

import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Arrays = dict[str, Array]
Shape = tuple[int, ...]

BFLOAT16 = np.dtype(ml_dtypes.bfloat16)
MAX_ARRAY_BYTES = 2 << 30  # for all the arrays of one file, unpacked
PIECE = 1 << 20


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


def pieces(size: int) -> list[slice]:
    """Slices of a flat array, so that work on a huge one needs little memory beside it."""
    return [slice(start, start + PIECE) for start in range(0, size, PIECE)]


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
    # np.savez takes names as keywords, so it could not store a tensor called "file".
    with zipfile.ZipFile(path, "w") as archive:
        for name, array in arrays.items():
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)


def load_arrays(path: Path) -> Arrays:
    with zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_ARRAY_BYTES:
            raise ValueError(f"{path.name} unpacks to over {MAX_ARRAY_BYTES >> 30} GiB, the limit")
        arrays = {}
        for name in archive.namelist():
            with archive.open(name) as member:
                array = np.lib.format.read_array(member, allow_pickle=False)
            # The format has no name for bfloat16, and keeps it as two raw bytes.
            arrays[name.removesuffix(".npy")] = (
                array.view(BFLOAT16) if array.dtype == "V2" else array
            )
    return arrays

"""A huge array stays in a file, and only the piece that is being worked on takes memory."""

import math
import mmap
import tempfile
import weakref
from collections.abc import Iterator
from typing import IO, Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

HUGE_BYTES = 32 << 20
PIECE = 1 << 20  # elements
ALIGNMENT = 64  # TensorFlow copies an input that starts at any other address

_maps: weakref.WeakSet[mmap.mmap] = weakref.WeakSet()


def is_huge(array: NDArray[Any]) -> bool:
    return array.nbytes >= HUGE_BYTES


def pieces(size: int) -> Iterator[slice]:
    """Slices of a flat array. After each, the pages of mapped files leave this process."""
    for start in range(0, size, PIECE):
        yield slice(start, start + PIECE)
        for pages in _maps:
            pages.madvise(mmap.MADV_DONTNEED)  # what was written to them stays in the file


def together(*arrays: NDArray[Any]) -> Iterator[list[NDArray[Any]]]:
    """The same piece of each. One that is to be written through must be contiguous."""
    flats = [array.reshape(-1) for array in arrays]
    for piece in pieces(flats[0].size):
        yield [flat[piece] for flat in flats]


def mapped(
    file: IO[bytes], start: int, shape: tuple[int, ...], dtype: DTypeLike, writable: bool = False
) -> NDArray[Any]:
    """The array outlives the file's name, but nothing may shorten the file."""
    pages = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_WRITE if writable else mmap.ACCESS_READ)
    _maps.add(pages)
    return np.frombuffer(pages, dtype, math.prod(shape), start).reshape(shape)


def write(file: IO[bytes], array: NDArray[Any]) -> None:
    for (piece,) in together(array):
        file.write(np.ascontiguousarray(piece).view(np.uint8).data)


def spilled(array: NDArray[Any]) -> NDArray[Any]:
    """The array itself, or for a huge one a copy in a temporary file."""
    if not is_huge(array):
        return array
    with tempfile.TemporaryFile() as file:
        write(file, array)  # so that a full disk is an error here, and no signal later
        file.flush()
        return mapped(file, 0, array.shape, array.dtype, writable=True)


def zeros(shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    return spilled(np.zeros(shape, dtype))


def aligned_like(array: NDArray[Any]) -> NDArray[Any]:
    """An empty array, in memory, that TensorFlow takes without a copy if it is huge."""
    if not is_huge(array):
        return np.empty(array.shape, array.dtype)
    raw = np.empty(array.nbytes + ALIGNMENT, np.uint8)
    start = -raw.ctypes.data % ALIGNMENT
    return raw[start : start + array.nbytes].view(array.dtype).reshape(array.shape)


def copy(source: NDArray[Any], target: NDArray[Any]) -> None:
    """As `target[...] = source`, where the target is contiguous."""
    for old, new in together(source, target):
        new[...] = old

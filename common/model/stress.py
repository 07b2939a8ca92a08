"""Kinds of ordinary data that a sample may lack, under the words that known failures use."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from common.core.tensors import Array, Arrays, dtype_name


@dataclass(frozen=True)
class Stress:
    phrase: str
    dtypes: tuple[str, ...]  # beginnings of their names
    # Of the values, given 0, 1, 2, ... in their shape, and an integer that the op holds.
    change: Callable[[Array, Array, int], Array]


def _large_ids(_: Array, places: Array, constant: int) -> Array:
    """Just below a multiple of the constant, to which float32 rounds them up."""
    if constant > 2**24:
        return np.asarray(constant - 1 + places % 3)
    if constant > 1:
        return np.asarray(8 * constant * (12_500_000 // constant + 1 + places % 5) - 1)
    return np.asarray(100_000_001 + places % 5)


STRESSES = {
    "beyond_2p24": Stress("ids above 2^24", ("int32", "int64"), _large_ids),
    "beyond_int32": Stress("ids above 2^31", ("int64",), lambda x, n, _: 5_000_000_001 + n % 5),
    "negative": Stress("negative values", ("int", "float"), lambda x, n, _: -1 - np.abs(x)),
    "mixed_signs": Stress("negative values", ("int", "float"), lambda x, n, _: (-1) ** n * (n + 7)),
    "repeats": Stress("equal values", ("int", "float"), lambda x, n, _: n * 7 % 3),
    "half": Stress("values that end in .5", ("float",), lambda x, n, _: np.floor(x) + n % 2 + 0.5),
    "zero": Stress("zeros", ("int", "float"), lambda x, n, _: x * (n % 2)),
}


def apply(word: str, operands: Arrays, constant: int) -> Arrays:
    """Each operand is counted from another place, so that no two are equal."""
    stress, changed = STRESSES[word], dict(operands)
    for first, (name, value) in enumerate(operands.items()):
        if dtype_name(value).startswith(stress.dtypes):
            places = first + np.arange(value.size).reshape(value.shape)
            changed[name] = np.asarray(stress.change(value, places, constant)).astype(value.dtype)
    return changed

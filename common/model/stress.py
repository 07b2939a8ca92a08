"""Kinds of ordinary data that a sample may lack, under the words that known failures use."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from common.core.tensors import Array, dtype_name


@dataclass(frozen=True)
class Stress:
    phrase: str
    dtypes: tuple[str, ...]  # beginnings of their names
    change: Callable[[Array, Array], Array]  # of the values, given 0, 1, 2, ... in their shape


STRESSES = {
    "beyond_2p24": Stress("ids above 2^24", ("int32", "int64"), lambda x, n: 100_000_001 + n % 5),
    "beyond_int32": Stress("ids above 2^31", ("int64",), lambda x, n: 5_000_000_001 + n % 5),
    "negative": Stress("negative values", ("int", "float"), lambda x, n: -1 - np.abs(x)),
    "mixed_signs": Stress("negative values", ("int", "float"), lambda x, n: (-1) ** n * (n + 7)),
    "repeats": Stress("equal values", ("int", "float"), lambda x, n: n * 7 % 3),
    "half": Stress("values that end in .5", ("float",), lambda x, n: np.floor(x) + n % 2 + 0.5),
    "zero": Stress("zeros", ("int", "float"), lambda x, n: x * (n % 2)),
}


def apply(word: str, value: Array) -> Array:
    stress = STRESSES[word]
    if not dtype_name(value).startswith(stress.dtypes):
        return value
    places = np.arange(value.size).reshape(value.shape)
    return np.asarray(stress.change(value, places)).astype(value.dtype)

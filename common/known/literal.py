"""Arrays as Python source that needs only `np`, and `tf` for bfloat16."""

import numpy as np

from common.core.tensors import BFLOAT16, Array, dtype_name

MAX_VALUES = 1500  # of one array, unless they are all the same
BFLOAT16_SOURCE = "tf.bfloat16.as_numpy_dtype"


class TooLongError(Exception):
    """The graph or its data cannot be written out in a script that anyone would read."""


def array_source(array: Array) -> str:
    array = plain(array)
    special = {"bfloat16": BFLOAT16_SOURCE, "string": "bytes", "bool": "bool"}
    dtype = special.get(dtype_name(array), f"np.{array.dtype.name}")
    if not array.size:
        return f"np.zeros({list(array.shape)}, {dtype})"
    if array.size > 4 and array.dtype.kind != "S" and _all_the_same(array):
        return f"np.full({list(array.shape)}, {values_source(array.flat[:1].reshape(()))}, {dtype})"
    if array.ndim > 2 or (array.ndim == 2 and array.size > 16):
        return f"np.array({values_source(array.ravel())}, {dtype}).reshape{array.shape}"
    return f"np.array({values_source(array)}, {dtype})"


def values_source(array: Array) -> str:
    """Nested lists, in which a float has as many digits as tell it from its neighbours."""
    if array.size > MAX_VALUES:
        raise TooLongError
    if array.ndim:
        return f"[{', '.join(values_source(array[row, ...]) for row in range(len(array)))}]"
    if array.dtype.kind == "c":
        return f"complex({values_source(array.real)}, {values_source(array.imag)})"
    if array.dtype.kind == "f" or array.dtype == BFLOAT16:
        value = array.astype(np.float32)[()] if array.dtype == BFLOAT16 else array[()]
        return str(value).replace("inf", "np.inf").replace("nan", "np.nan")
    return repr(array.item())


def plain(array: Array) -> Array:
    """A quantised type is a record around one integer."""
    return array[array.dtype.names[0]] if array.dtype.names else array


def _all_the_same(array: Array) -> bool:
    """By their bits, so that -0 is not 0. The second element settles it for most large arrays."""
    first = array.flat[:1].tobytes()
    return array.flat[1:2].tobytes() == first and array.tobytes() == first * array.size

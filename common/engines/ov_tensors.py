"""In a worker: between NumPy's arrays and OpenVINO's tensors."""

from typing import Any

import numpy as np
import openvino as ov

from common.core import huge
from common.core.tensors import BFLOAT16, Array, as_tensor


def to_tensor(array: Array, element_type: Any) -> Any:
    if array.dtype.kind == "S":
        tensor = ov.Tensor(ov.Type.string, list(array.shape))
        if array.size:
            tensor.bytes_data = array.reshape(-1)
        return tensor
    if array.dtype.names:  # a quantised type is a record around one integer
        array = array[array.dtype.names[0]]
    tensor = ov.Tensor(element_type, list(array.shape))
    if array.size:
        huge.copy(array, view(tensor))
    return tensor


def to_array(tensor: Any) -> Array:
    return _strings(tensor) if tensor.element_type == ov.Type.string else view(tensor)


def _strings(tensor: Any) -> Array:
    """`bytes_data` returns freed memory when every string is empty, so one that is not is added."""
    shape, size = list(tensor.shape), tensor.size
    flat, padded = ov.Tensor(ov.Type.string, shape), ov.Tensor(ov.Type.string, [size + 1])
    padded.bytes_data = np.full(size + 1, b"x")
    if size:
        tensor.copy_to(flat)
        flat.shape = [size]
        flat.copy_to(ov.Tensor(padded, [0], [size]))
    return as_tensor(padded.bytes_data)[:size].reshape(shape)


def view(tensor: Any) -> Array:
    """OpenVINO hands out bf16 data labelled as float16."""
    data: Array = tensor.data
    return data.view(BFLOAT16) if tensor.element_type == ov.Type.bf16 else data

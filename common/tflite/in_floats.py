"""A quantised file's own arithmetic: each operator works on real numbers, and is then rounded."""

from typing import Any

import numpy as np

from common.core.tensors import Array
from common.known.builtins import SUBGRAPHS
from common.tflite import file as stored
from common.tflite.facts import Values
from common.tflite.file import ABSENT, TfliteFile
from common.tflite.writer import Writer


def rewritten(content: bytes, values: Values) -> bytes:
    """It has the same inputs, outputs and scales. `values` holds the file's constants."""
    file = TfliteFile.read(content)
    writer, tensors, operators = Writer(file), file.main.tensors, file.operators()
    computed = {*stored.listed(file.main.inputs), *(x for op in operators for x in op.outputs)}

    def is_quantised(place: int) -> bool:
        return place != ABSENT and stored.is_quantised(tensors[place])

    def as_real(place: int) -> int:
        if place not in computed and place in values:
            return writer.constant(real_values(values[place], tensors[place]))
        real = writer.tensor("float32", writer.shape(place))
        writer.operator("DEQUANTIZE", [place], [real])
        return real

    file.main.operators = []
    for op in operators:
        if op.builtin in ("QUANTIZE", "DEQUANTIZE") or op.options.keys() & SUBGRAPHS:
            file.main.operators.append(op.stored)
            continue
        made = {x: writer.tensor("float32", writer.shape(x)) for x in op.outputs if is_quantised(x)}
        op.stored.inputs = [as_real(x) if is_quantised(x) else x for x in op.inputs]
        op.stored.outputs = [made.get(x, x) for x in op.outputs]
        file.main.operators.append(op.stored)
        for place, real in made.items():
            writer.operator("QUANTIZE", [real], [place])
    return file.packed()


def real_values(whole: Array, tensor: Any) -> Array:
    """The numbers that a tensor's whole ones stand for."""
    scales, zeros = stored.scales_of(tensor), np.array(stored.zero_points_of(tensor) or [0])
    axis = tensor.quantization.quantizedDimension if whole.ndim > 1 else 0
    shape = [-1 if each == axis else 1 for each in range(whole.ndim)]
    return np.asarray((whole - zeros.reshape(shape)) * scales.reshape(shape), np.float32)

"""Lets OpenVINO's TensorFlow frontend convert `tf.eye`. Needs only OpenVINO, so copy it freely.

    model = openvino.convert_model("model.pb", extension=EXTENSIONS)

`tf.eye` is MatrixDiagV3 when square and MatrixSetDiagV3 otherwise. These rules convert both ops for
the main diagonal, with any values on it, and refuse other diagonals.
"""

from typing import Any

import numpy as np
import openvino as ov
import openvino.opset13 as opset
from openvino.frontend import ConversionExtension


def _matrix_diag(context: Any) -> list[Any]:
    diagonal, k, rows, columns, padding = (context.get_input(i) for i in range(5))
    _require(k, 0, "k")
    _require(rows, -1, "num_rows")
    _require(columns, -1, "num_cols")
    size = _dimension(diagonal, -1)
    if _is_empty(diagonal):
        shape = opset.concat([opset.shape_of(diagonal, "i32"), opset.unsqueeze(size, 0)], 0)
        return [opset.broadcast(padding, opset.convert(shape, ov.Type.i64)).output(0)]
    return _place(diagonal, padding, size, size)


def _matrix_set_diag(context: Any) -> list[Any]:
    matrix, diagonal, k = (context.get_input(i) for i in range(3))
    _require(k, 0, "k")
    if _is_empty(matrix):
        return [matrix]
    rows, columns = _dimension(matrix, -2), _dimension(matrix, -1)
    # A wide matrix has more columns than its diagonal has values. Gather gives zeros for the rest.
    places = opset.range(np.int32(0), columns, np.int32(1), "i32")
    return _place(opset.gather(diagonal, places, np.int32(-1)), matrix, rows, columns)


def _fill(context: Any) -> list[Any]:
    """As OpenVINO's own rule, but for a Convert: Broadcast crashes on the Concat of fed sizes."""
    shape = opset.convert(context.get_input(0), ov.Type.i64)
    return [opset.broadcast(context.get_input(1), shape).output(0)]


def _place(diagonal: Any, rest: Any, rows: Any, columns: Any) -> list[Any]:
    eye = opset.convert(opset.eye(rows, columns, np.int32(0), "i32"), ov.Type.boolean)
    return [opset.select(eye, opset.unsqueeze(diagonal, np.int32(-2)), rest).output(0)]


def _is_empty(tensor: Any) -> bool:
    """Folding an empty Select into a constant corrupts OpenVINO's heap, so none is made."""
    shape = tensor.get_partial_shape()
    return bool(shape.rank.is_static and any(size == ov.Dimension(0) for size in shape))


def _dimension(tensor: Any, axis: int) -> Any:
    return opset.gather(opset.shape_of(tensor, "i32"), np.int32(axis), np.int32(0))


def _require(operand: Any, value: int, name: str) -> None:
    node = operand.get_node()
    if node.get_type_name() != "Constant" or np.any(node.data != value):
        raise ValueError(f"the tf.eye extension needs {name} to be the constant {value}")


EXTENSIONS = [
    ConversionExtension("MatrixDiagV3", _matrix_diag),
    ConversionExtension("MatrixSetDiagV3", _matrix_set_diag),
    ConversionExtension("Fill", _fill),
]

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
    return [opset.select(_mask(size, size), _as_row(diagonal), padding).output(0)]


def _matrix_set_diag(context: Any) -> list[Any]:
    matrix, diagonal, k = (context.get_input(i) for i in range(3))
    _require(k, 0, "k")
    rows, columns = _dimension(matrix, -2), _dimension(matrix, -1)
    # A wide matrix has more columns than its diagonal has values. Gather gives zeros for the rest.
    places = opset.range(np.int32(0), columns, np.int32(1), "i32")
    row = _as_row(opset.gather(diagonal, places, np.int32(-1)))
    return [opset.select(_mask(rows, columns), row, matrix).output(0)]


def _mask(rows: Any, columns: Any) -> Any:
    return opset.convert(opset.eye(rows, columns, np.int32(0), "i32"), ov.Type.boolean)


def _as_row(diagonal: Any) -> Any:
    return opset.unsqueeze(diagonal, np.int32(-2))


def _dimension(tensor: Any, axis: int) -> Any:
    return opset.gather(opset.shape_of(tensor, "i32"), np.int32(axis), np.int32(0))


def _require(operand: Any, value: int, name: str) -> None:
    node = operand.get_node()
    if node.get_type_name() != "Constant" or np.any(node.data != value):
        raise ValueError(f"the tf.eye extension needs {name} to be the constant {value}")


EXTENSIONS = [
    ConversionExtension("MatrixDiagV3", _matrix_diag),
    ConversionExtension("MatrixSetDiagV3", _matrix_set_diag),
]

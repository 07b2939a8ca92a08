"""The converter leaves CONV_3D's clamp apart, and flattens before a FULLY_CONNECTED."""

import numpy as np
from ai_edge_litert import schema_py_generated as schema

from common.tflite.writer import Writer

KINDS = schema.ActivationFunctionType
FUSED = {"relu": KINDS.RELU, "relu6": KINDS.RELU6, "unit": KINDS.RELU_N1_TO_1}


def write(file: Writer, x: int, other: int, bias: int, y: int, layer: str, clamp: str) -> None:
    if layer == "flat_dense":
        weights, options = file.value(other).T, schema.FullyConnectedOptionsT(FUSED[clamp])
        file.operator("FULLY_CONNECTED", [x, file.constant(weights), bias], [y], options)
        return
    volume = file.tensor("float32", [1, *file.shape(x)])
    file.operator("EXPAND_DIMS", [x, file.constant(np.array(0, np.int32))], [volume])
    options = schema.Conv3DOptionsT(schema.Padding.SAME, 1, 1, 1, FUSED[clamp])
    file.operator("CONV_3D", [volume, other, bias], [y], options)

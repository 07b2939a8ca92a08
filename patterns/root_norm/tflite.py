"""Each norm as one operator, over the last axis."""

import numpy as np
from ai_edge_litert import schema_py_generated as schema
from flatbuffers import flexbuffers

from common.tflite.writer import Writer


def write(
    file: Writer, x: int, epsilon: int, y: int, gamma: int | None = None, **_: object
) -> None:
    if gamma is None:
        file.operator("L2_NORMALIZATION", [x], [y], schema.L2NormOptionsT())
    else:
        _write_rms(file, x, gamma, float(file.value(epsilon)), y)


def _write_rms(file: Writer, x: int, gamma: int, epsilon: float, y: int) -> None:
    """As language models ship it: a composite, which holds its own definition."""
    model = file.file.model
    # A second file's main subgraph, on this one's tables of operators and constants.
    inner = Writer()
    inner.file.model.operatorCodes, inner.file.model.buffers = model.operatorCodes, model.buffers
    _define(inner, file.shape(x), epsilon)
    model.subgraphs.append(inner.file.main)

    file.operator("STABLEHLO_COMPOSITE", [x, gamma], [y])
    composite = file.file.main.operators[-1]
    composite.builtinOptions2Type = schema.BuiltinOptions2.StableHLOCompositeOptions
    composite.builtinOptions2 = schema.StableHLOCompositeOptionsT(
        "odml.rms_norm", 1, list(flexbuffers.Dumps({"epsilon": epsilon}))
    )


def _define(file: Writer, shape: list[int], epsilon: float) -> None:
    def step(builtin: str, inputs: list[int], sizes: list[int], options: object = None) -> int:
        made = file.tensor("float32", sizes)
        file.operator(builtin, inputs, [made], options)
        return made

    x, gamma = file.input("float32", shape), file.input("float32", shape[-1:])
    last_axis, reduced = file.constant(np.array([-1], np.int32)), [*shape[:-1], 1]
    squares = step("SQUARE", [x], shape)
    mean = step("MEAN", [squares, last_axis], reduced, schema.ReducerOptionsT(keepDims=True))
    lifted = step(
        "ADD", [mean, file.constant(np.array(epsilon, np.float32))], reduced, schema.AddOptionsT()
    )
    normed = step("MUL", [x, step("RSQRT", [lifted], reduced)], shape, schema.MulOptionsT())
    file.file.main.outputs = [step("MUL", [normed, gamma], shape, schema.MulOptionsT())]

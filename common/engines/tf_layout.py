"""Without oneDNN, TensorFlow's CPU kernels take channels last only. This gives them that."""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np
import tensorflow as tf

# For each op: the place of its image among its inputs, and of the vectors with a value per axis.
_INPUTS: dict[str, tuple[int, tuple[int, ...]]] = {
    **dict.fromkeys(("Conv2D", "Conv3D", "DepthwiseConv2dNative"), (0, ())),
    **dict.fromkeys(("MaxPool", "MaxPool3D", "AvgPool", "AvgPool3D"), (0, ())),
    **dict.fromkeys(("SpaceToDepth", "DepthToSpace"), (0, ())),
    **dict.fromkeys(("Conv2DBackpropInput", "Conv3DBackpropInputV2"), (2, (0,))),
    "DepthwiseConv2dNativeBackpropInput": (2, (0,)),
    "MaxPoolV2": (0, (1, 2)),
}
_CHANNELS_LAST = {b"NCHW": b"NHWC", b"NCDHW": b"NDHWC"}


def with_channels_last(graph: Any) -> Any:
    """The graph itself, or a copy with each channels-first op between two transposes."""
    graph_def = graph.as_graph_def()
    bodies = [(graph_def.node, False), *((f.node_def, True) for f in graph_def.library.function)]
    found = [(nodes, n, inner) for nodes, inner in bodies for n in nodes if _channels_first(n)]
    if not found:
        return graph
    for nodes, node, in_function in found:
        nodes.extend(list(_rewrite(node, in_function)))
    with tf.Graph().as_default() as rewritten:
        tf.import_graph_def(graph_def, name="")
    return rewritten


def _channels_first(node: Any) -> bool:
    given = node.op in _INPUTS and "data_format" in node.attr
    return given and node.attr["data_format"].s in _CHANNELS_LAST


def _rewrite(node: Any, in_function: bool) -> Iterator[Any]:
    """Yields the new nodes. The old one becomes an Identity, so that its consumers find it."""
    inner, made, numbers = tf.compat.v1.NodeDef(), [], itertools.count()
    inner.CopyFrom(node)
    inner.name = f"{node.name}/channels_last"
    inner.attr.pop("_output_shapes", None)
    layout, dtype, int32 = (
        node.attr["data_format"].s,
        node.attr["T"].type,
        tf.int32.as_datatype_enum,
    )
    order = [0, *range(2, len(layout)), 1]

    def port(source: Any, output: str = "output") -> str:
        return f"{source.name}:{output}:0" if in_function else str(source.name)

    def add(op: str, inputs: list[str], **types: int) -> Any:
        new = tf.compat.v1.NodeDef(name=f"{inner.name}/{next(numbers)}", op=op, input=inputs)
        for name, enum in types.items():
            new.attr[name].type = enum
        made.append(new)
        return new

    def constant(values: Any) -> str:
        new = add("Const", [], dtype=int32)
        new.attr["value"].tensor.CopyFrom(tf.make_tensor_proto(np.int32(values)))
        return port(new)

    def transposed(tensor: str, axes: Any) -> str:
        return port(add("Transpose", [tensor, constant(axes)], T=dtype, Tperm=int32), "y")

    inner.attr["data_format"].s = _CHANNELS_LAST[layout]
    for name in {"strides", "dilations", "ksize", "explicit_paddings"} & set(inner.attr):
        if values := inner.attr[name].list.i:
            values[:] = np.reshape(values, (len(order), -1))[order].ravel().tolist()
    image, vectors = _INPUTS[node.op]
    inner.input[image] = transposed(inner.input[image], order)
    for place in vectors:
        kind = node.attr["Tshape"].type if "Tshape" in node.attr else int32
        picked = add("Gather", [inner.input[place], constant(order)], Tparams=kind, Tindices=int32)
        inner.input[place] = port(picked)

    node.op, node.input[:] = "Identity", [transposed(port(inner), np.argsort(order))]
    node.ClearField("attr")
    node.attr["T"].type = dtype
    yield from (inner, *made)

"""Without oneDNN, TensorFlow's CPU kernels take channels last only, and few of them dilate.

This rewrites what they refuse into what they take, for the reference alone.
"""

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
# Each has its filters as its second input.
_CANNOT_DILATE = ("Conv3D", "DepthwiseConv2dNative", "Conv2DBackpropInput", "Conv3DBackpropInputV2")
_INT32 = tf.int32.as_datatype_enum


def for_cpu_kernels(graph: Any) -> Any:
    """The graph itself, or a copy in which no op has channels first or a dilation that it lacks."""
    graph_def = graph.as_graph_def()
    bodies = [(graph_def.node, False), *((f.node_def, True) for f in graph_def.library.function)]
    changed = False
    for nodes, in_function in bodies:
        for applies, rewrite in ((_channels_first, _transpose), (_dilated, _spread_filters)):
            for node in [node for node in nodes if applies(node)]:
                rewrite(node, _Rewriter(nodes, node.name, in_function))
                changed = True
    if not changed:
        return graph
    with tf.Graph().as_default() as rewritten:
        tf.import_graph_def(graph_def, name="")
    return rewritten


def needs_rewriting(node: Any) -> bool:
    return _channels_first(node) or _dilated(node)


class _Rewriter:
    """Adds nodes to a graph or a function. Each method returns the name of the new tensor."""

    def __init__(self, nodes: Any, scope: str, in_function: bool) -> None:
        self._nodes, self._scope, self._in_function = nodes, scope, in_function

    def append(self, node: Any, output: str = "output") -> str:
        node.name = f"{self._scope}/for_cpu_{len(self._nodes)}"
        self._nodes.append(node)
        return f"{node.name}:{output}:0" if self._in_function else str(node.name)

    def add(self, op: str, *inputs: Any, **types: int) -> str:
        """An input is a tensor's name, or the integers of a constant."""
        names = [x if isinstance(x, str) else self._constant(x) for x in inputs]
        node = tf.compat.v1.NodeDef(op=op, input=names)
        for name, enum in types.items():
            node.attr[name].type = enum
        return self.append(node, "y" if op == "Transpose" else "output")

    def _constant(self, values: Any) -> str:
        node = tf.compat.v1.NodeDef(op="Const")
        node.attr["dtype"].type = _INT32
        node.attr["value"].tensor.CopyFrom(tf.make_tensor_proto(np.int32(values)))
        return self.append(node)


def _channels_first(node: Any) -> bool:
    given = node.op in _INPUTS and "data_format" in node.attr
    return given and node.attr["data_format"].s in _CHANNELS_LAST


def _transpose(node: Any, body: _Rewriter) -> None:
    """Puts the op between two transposes. The old node becomes an Identity, for its consumers."""
    inner = tf.compat.v1.NodeDef()
    inner.CopyFrom(node)
    inner.attr.pop("_output_shapes", None)
    layout, dtype = node.attr["data_format"].s, node.attr["T"].type
    order = [0, *range(2, len(layout)), 1]

    inner.attr["data_format"].s = _CHANNELS_LAST[layout]
    for name in {"strides", "dilations", "ksize", "explicit_paddings"} & set(inner.attr):
        if values := inner.attr[name].list.i:
            values[:] = np.reshape(values, (len(order), -1))[order].ravel().tolist()
    image, vectors = _INPUTS[node.op]
    inner.input[image] = body.add("Transpose", inner.input[image], order, T=dtype, Tperm=_INT32)
    for place in vectors:
        kind = node.attr["Tshape"].type if "Tshape" in node.attr else _INT32
        vector = inner.input[place]
        inner.input[place] = body.add("Gather", vector, order, Tparams=kind, Tindices=_INT32)

    back = body.add("Transpose", body.append(inner), np.argsort(order), T=dtype, Tperm=_INT32)
    node.op, node.input[:] = "Identity", [back]
    node.ClearField("attr")
    node.attr["T"].type = dtype


def _dilated(node: Any) -> bool:
    given = node.op in _CANNOT_DILATE and "dilations" in node.attr
    return given and any(step > 1 for step in node.attr["dilations"].list.i[1:-1])


def _spread_filters(node: Any, body: _Rewriter) -> None:
    """Puts zeros between the taps, which is the same as dilating while the image is finite."""
    dilations, dtype = node.attr["dilations"].list.i, node.attr["T"].type
    steps = dilations[1:-1]
    zeros = [(0, int(np.prod(steps)) - 1), *[(0, 0)] * len(dilations)]
    crops = [(0, step - 1) for step in steps]
    filters = body.add("ExpandDims", node.input[1], 0, T=dtype, Tdim=_INT32)
    filters = body.add("Pad", filters, zeros, T=dtype, Tpaddings=_INT32)
    filters = body.add(
        "BatchToSpaceND", filters, steps, crops, T=dtype, Tblock_shape=_INT32, Tcrops=_INT32
    )
    node.input[1] = body.add("Gather", filters, 0, Tparams=dtype, Tindices=_INT32)
    dilations[1:-1] = [1] * len(steps)

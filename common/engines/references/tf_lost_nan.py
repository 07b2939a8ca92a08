"""What a graph gives when its ops lose a NaN, as their own packages predict of each alone."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import tensorflow as tf

from common.core.facts import Facts
from common.core.tensors import Arrays
from common.engines.references.tf_case import DrawnCase
from common.engines.references.tf_graph import run_graph

# For each op, the name of its prediction and what it takes a NaN for. None is its other operand.
LOSES_NAN = {
    "Relu": ("nan-becomes-zero", 0),
    "Relu6": ("nan-becomes-zero", 0),
    "Exp": ("infinite", np.inf),
    "Maximum": ("nan-dropped", None),
    "Minimum": ("nan-dropped", None),
    "Cast": ("size-above-zero", 0),  # only to bool
}


def could_lose_one(facts: Sequence[Facts]) -> bool:
    losers = (node for node in facts if _loses_nan(node.op, node.trait("y", "dtype")))
    return any("nan" in node.trait(name, "values") for node in losers for name in node.data)


def without_nan(drawn: DrawnCase) -> Iterator[tuple[str, Arrays]]:
    """One answer, in which all of them lose it, under the name of each one's prediction."""
    graph, inputs, outputs = drawn.build()
    losers = [
        op
        for op in graph.get_operations()
        if _loses_nan(op.type, [y.dtype.name for y in op.outputs])
    ]
    with graph.as_default():
        cleaned = {op.name: _cleaned(op).name for op in losers if op.inputs[0].dtype.is_floating}
    definition = graph.as_graph_def()
    for node in definition.node:
        if node.name in cleaned:
            node.input[0] = cleaned[node.name]
    with tf.Graph().as_default() as altered:
        tf.import_graph_def(definition, name="")
    answer = run_graph(altered, inputs, outputs)
    for name in sorted({LOSES_NAN[op.type][0] for op in losers}):
        yield name, answer


def _loses_nan(op: str, output_types: Sequence[str]) -> bool:
    return op in LOSES_NAN and (op != "Cast" or "bool" in output_types)


def _cleaned(op: Any) -> Any:
    x, instead = op.inputs[0], LOSES_NAN[op.type][1]
    other = op.inputs[1] if instead is None else tf.constant(instead, x.dtype)
    return tf.where(tf.math.is_nan(x), other, x)

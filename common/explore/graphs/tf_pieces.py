"""In TensorFlow's worker: the simpler graphs that shrinking tries."""

from dataclasses import replace

import numpy as np
import tensorflow as tf

from common.core.tensors import Array
from common.describe import require
from common.engines.references.tf_graph import Builder
from common.explore.graphs import tf_steps
from common.explore.graphs.graph import Graph, Step
from common.explore.graphs.protocol import KIN, Part

_STAND_INS: dict[str, Builder] = {
    "Reshape": lambda x, how: {"y": tf.raw_ops.Reshape(tensor=x, shape=how)},
    "Transpose": lambda x, how: {"y": tf.raw_ops.Transpose(x=x, perm=how)},
    "Sin": lambda x: {"y": tf.raw_ops.Sin(x=x)},
    "AddV2": lambda x, y, **_: {"y": tf.raw_ops.AddV2(x=x, y=y)},
    "Sum": lambda x, axes, keep_dims=False: {"y": tf.reduce_sum(x, axes, keep_dims)},
}


def piece_of(graph: Graph, piece: Part) -> Graph:
    """Raises one of REFUSALS where there is no such graph."""
    graph = graph.cut(piece.steps, piece.hidden)
    for name in piece.bypassed:
        graph = _bypassed(graph, graph.step(name))
    for name, op in piece.stand_ins:
        graph = _with_stand_in(graph, graph.step(name), op)
    values = graph.operands
    for step in graph.steps:
        values |= tf_steps.run(step, values)
    return replace(graph, values=values)


def _bypassed(graph: Graph, gone: Step) -> Graph:
    """Its readers get its input, which keeps its two neighbours joined as a cut would not."""
    (result,) = gone.makes.values()
    dtype, made = graph.values[result].dtype, graph.made
    sources = [name for name in gone.reads.values() if name not in graph.const]
    sources = [name for name in sources if graph.values[name].dtype == dtype]
    source = min(sources, key=lambda name: name not in made)
    steps = [
        replace(step, reads={k: source if n == result else n for k, n in step.reads.items()})
        for step in graph.steps
        if step is not gone
    ]
    return replace(graph, steps=steps)


def _with_stand_in(graph: Graph, old: Step, op: str) -> Graph:
    (result,) = old.makes.values()
    if op in KIN:
        return _swapped(graph, replace(old, op=op, build=_STAND_INS[op], makes={"y": result}))
    reads = {"x": f"{result}_before", "how": f"{result}_how"}
    if sources := [name for name in old.reads.values() if name in graph.made]:
        reads["x"] = sources[0]
        x, how = graph.values[sources[0]], [-1]
    else:
        x, how = _undone(graph.values[result], op)
    values = graph.values | {reads["x"]: x, reads["how"]: np.array(how, np.int32)}
    const = graph.const | {reads["how"]}
    if op == "Sin":
        del reads["how"]
    new = Step(old.name, op, _STAND_INS[op], reads, {}, {"y": result})
    return _swapped(replace(graph, values=values, const=const), new)


def _swapped(graph: Graph, new: Step) -> Graph:
    return replace(graph, steps=[new if step.name == new.name else step for step in graph.steps])


def _undone(result: Array, op: str) -> tuple[Array, list[int]]:
    """The operands from which that op makes this result."""
    if op == "Reshape":
        require(result.ndim > 1)
        return result.ravel(), list(result.shape)
    require(result.ndim in (4, 5))  # the converter ends an op on images with this Transpose
    return np.moveaxis(result, -1, 1).copy(), [0, *range(2, result.ndim), 1]

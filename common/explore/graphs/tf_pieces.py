"""In TensorFlow's worker: the simpler graphs that shrinking tries."""

from dataclasses import replace
from typing import Any

import numpy as np
import tensorflow as tf

from common.describe import require
from common.explore.graphs import tf_steps
from common.explore.graphs.graph import Graph, Step
from common.explore.graphs.protocol import TRANSPOSE, Piece


def piece_of(graph: Graph, piece: Piece) -> Graph:
    """Raises one of REFUSALS where there is no such graph."""
    graph = graph.cut(piece.steps, piece.hidden)
    for name in piece.bypassed:
        graph = _bypassed(graph, graph.step(name))
    for name in piece.transposed:
        graph = _as_transpose(graph, graph.step(name))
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


def _as_transpose(graph: Graph, old: Step) -> Graph:
    """The converter ends an op on images with this Transpose, which may be all that matters."""
    (result,) = old.makes.values()
    image = graph.values[result]
    require(image.ndim in (4, 5) and old.op != TRANSPOSE)
    reads = {"x": f"{result}_channels_first", "perm": f"{result}_perm"}
    new = Step(old.name, TRANSPOSE, _transpose, reads, {}, {"y": result})
    operands = {
        reads["x"]: np.moveaxis(image, -1, 1).copy(),
        reads["perm"]: np.array([0, *range(2, image.ndim), 1], np.int32),
    }
    steps = [new if step is old else step for step in graph.steps]
    return Graph(steps, graph.values | operands, graph.const | {reads["perm"]}, graph.exposed)


def _transpose(x: Any, perm: Any) -> dict[str, Any]:
    return {"y": tf.raw_ops.Transpose(x=x, perm=perm)}

"""A piece of a flat graph, with TensorFlow's own values in place of the nodes left out."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from typing import Any

import tensorflow as tf

from common.core.tensors import Arrays
from common.graph import tf_nodes
from common.graph.tf_flat import Flat
from common.graph.tf_nodes import owner


@dataclass(frozen=True, eq=False)
class Piece:
    flat: Flat  # its inputs and outputs go by their tensors' names
    inputs: Arrays
    origins: dict[str, str]  # for each output, its tensor in the whole graph
    members: list[Any]  # the nodes that came from the whole graph and compute something


def cut(whole: Flat, names: Collection[str], record: Callable[[Iterable[str]], Arrays]) -> Piece:
    """`record` gives the values of tensors of the whole graph.

    The outputs are only what the rest of the graph needs, since each one can stop a fusion.
    """
    kept = _with_inseparable_sources(whole, names)
    members = [node for node in whole.graph.node if node.name in kept]
    wanted = {t for node in whole.graph.node if node.name not in kept for t in node.input}
    wanted.update(whole.outputs.values())
    leaving = [
        tensor
        for node in members
        if node.op != "Const"
        for tensor in tf_nodes.results(node, whole.functions)
        if tensor in wanted and tensor not in whole.uncuttable
    ]
    ends = whole.outputs.values()
    leaving = [t for t in leaving if owner(t) not in whole.fixed or t in ends] or leaving
    nodes = {node.name: tf_nodes.copy(node) for node in members}
    origins = {}
    for tensor in leaving:
        name = _free_name(tensor, "/output", whole)
        nodes[name] = tf_nodes.make("Identity", name, [tensor], T=whole.dtypes[tensor])
        origins[f"{name}:0"] = tensor
    body = tf_nodes.needed(nodes, origins)

    entering = dict.fromkeys(t for node in body for t in node.input if owner(t) not in nodes)
    stand_ins, inputs, weights = {}, {}, {}
    for tensor, value in record(entering).items():
        name = owner(tensor) if tensor.endswith(":0") else _free_name(tensor, "/port", whole)
        if owner(tensor) not in whole.fixed:  # as unknown to the converter as in the whole graph
            shape = whole.session.graph.get_tensor_by_name(tensor).shape
            declared = shape if shape.rank is not None else [None] * value.ndim
            stand_ins[tensor] = tf_nodes.placeholder(name, whole.dtypes[tensor], declared)
            inputs[f"{name}:0"] = value
        else:
            stand_ins[tensor] = tf_nodes.placeholder(name, whole.dtypes[tensor], value.shape)
            weights[f"{name}:0"] = value
    for node in body:
        node.input[:] = [f"{stand_ins[t].name}:0" if t in stand_ins else t for t in node.input]
    graph = tf_nodes.assemble([*stand_ins.values(), *body], whole.functions, whole.graph.versions)
    flat = Flat(graph, weights, {t: t for t in inputs}, {t: t for t in origins}, whole.labels)
    computing = [whole.nodes[n.name] for n in body if n.name in kept and n.op != "Const"]
    return Piece(flat, inputs, origins, computing)


def standalone(flat: Flat) -> Any:
    """The GraphDef with its weights inside, as a converter takes it."""
    nodes = [
        _constant(node, flat.weights) if f"{node.name}:0" in flat.weights else node
        for node in flat.graph.node
    ]
    return tf_nodes.assemble(nodes, flat.functions, flat.graph.versions)


def _constant(node: Any, weights: Arrays) -> Any:
    value, dtype = weights[f"{node.name}:0"], tf.as_dtype(node.attr["dtype"].type)
    return tf_nodes.constant(
        node.name, value.astype(object) if dtype == tf.string else value, dtype
    )


def _with_inseparable_sources(whole: Flat, names: Collection[str]) -> set[str]:
    kept, pending = set(names), list(names)
    while pending:
        for tensor in whole.nodes[pending.pop()].input:
            source = whole.nodes[owner(tensor)]
            inseparable = tensor[0] == "^" or tensor in whole.uncuttable or source.op == "Const"
            if inseparable and source.name not in kept and source.op != "Placeholder":
                kept.add(source.name)
                pending.append(source.name)
    return kept


def _free_name(tensor: str, ending: str, whole: Flat) -> str:
    node, _, port = tensor.partition(":")
    name = node + ending + (f"_{port}" if port != "0" else "")
    while name in whole.nodes:
        name += "_"
    return name

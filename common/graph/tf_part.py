"""The part of a flat graph between some of its tensors, and where to cut text off from the rest."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import tensorflow as tf

from common.core.errors import UsageError, suggest
from common.graph import tf_nodes
from common.graph.tf_flat import Flat
from common.graph.tf_nodes import owner

STRING = tf.string.as_datatype_enum


def find(flat: Flat, typed: Sequence[str], ends: Mapping[str, str], flag: str) -> dict[str, str]:
    """The tensors with these names, each under the name that it will have as an end of the part."""
    labels = {label: name for name, label in reversed(flat.labels.items())}
    found = {}
    for word in typed:
        node, _, port = word.partition(":")
        tensor = ends.get(word) or f"{node if node in flat.nodes else labels.get(node)}:{port or 0}"
        if tensor not in flat.dtypes:
            choices = suggest(node, [*ends, *flat.nodes], "The culprits' nodes have such names.")
            raise UsageError(f"{flag} names {word!r}, which is no tensor of the model. {choices}")
        if tensor in flat.uncuttable:
            raise UsageError(
                f"The model cannot be cut at {word}, which is a handle, is complex, or lies inside "
                "a loop or a branch. Name a tensor before or after it."
            )
        found[word if word in ends else name_of(tensor).replace(":", "_")] = tensor
    return found


def name_of(tensor: str) -> str:
    return tensor.removesuffix(":0")


def between(
    whole: Flat, inputs: Mapping[str, str], outputs: Mapping[str, str], ranks: Mapping[str, int]
) -> Flat:
    """Inputs of the whole stay inputs if they are still needed. `ranks` fill in unknown ones."""
    nodes = {node.name: tf_nodes.copy(node) for node in whole.graph.node}
    fed, stand_ins = dict(whole.inputs), {}
    for name, tensor in inputs.items():
        if tensor not in whole.inputs.values():
            shape = whole.session.graph.get_tensor_by_name(tensor).shape
            if shape.rank is None and tensor in ranks:
                shape = [None] * ranks[tensor]
            alone = len(tf_nodes.results(nodes[owner(tensor)], whole.functions)) == 1
            node = tf_nodes.placeholder(
                name if alone else _free(name, nodes), whole.dtypes[tensor], shape
            )
            nodes[node.name] = node
            fed[name] = stand_ins[tensor] = f"{node.name}:0"
    for node in nodes.values():
        node.input[:] = [stand_ins.get(tensor, tensor) for tensor in node.input]
    fetched = {}
    for name, tensor in outputs.items():
        source = stand_ins.get(tensor, tensor)
        end = tf_nodes.make("Identity", _free(name, nodes), [source], T=whole.dtypes[tensor])
        nodes[end.name], fetched[name] = end, f"{end.name}:0"
    kept = tf_nodes.needed(nodes, fetched.values())
    names = {node.name for node in kept}
    if idle := [name for name in inputs if owner(fed.get(name, inputs[name])) not in names]:
        raise UsageError(f"No output depends on {', '.join(idle)}. Leave it out of --inputs.")
    return Flat(
        tf_nodes.assemble(kept, whole.functions, whole.graph.versions),
        {t: x for t, x in whole.weights.items() if owner(t) in names and t not in stand_ins},
        {name: tensor for name, tensor in fed.items() if owner(tensor) in names},
        fetched,
        whole.labels,
    )


def without_text(flat: Flat, labels: Collection[str] = ()) -> tuple[list[str], list[str], set[str]]:
    """The tensors where numbers begin, the outputs that are numbers, and the nodes left outside.

    The nodes with these labels are left outside too.
    """
    numeric = {name: t for name, t in flat.outputs.items() if flat.dtypes[t] != STRING}
    inside = tf_nodes.needed(flat.nodes, numeric.values())
    varying = {owner(tensor) for tensor in flat.inputs.values()}
    for node in flat.graph.node:
        if not varying.isdisjoint(map(owner, node.input)):
            varying.add(node.name)
    textual = [node.name for node in inside if node.name in varying and _has_text(flat, node)]
    textual += [node.name for node in inside if flat.labels.get(node.name, node.name) in labels]
    front = {node.name for node in tf_nodes.needed(flat.nodes, textual)} & varying
    rest = [node for node in inside if node.name not in front]
    entering = (t for node in rest for t in tf_nodes.operands(node) if owner(t) in front)
    nodes = {name: node for name, node in flat.nodes.items() if name not in front}
    kept = {node.name for node in tf_nodes.needed(nodes, numeric.values())}
    return list(dict.fromkeys(entering)), list(numeric), flat.nodes.keys() - kept


def _has_text(flat: Flat, node: Any) -> bool:
    tensors = [*tf_nodes.operands(node), *tf_nodes.results(node, flat.functions)]
    return any(flat.dtypes[tensor] == STRING for tensor in tensors)


def _free(name: str, nodes: Mapping[str, Any]) -> str:
    """A name that TensorFlow takes for a node, and that no other has."""
    name = re.sub(r"[^\w./-]|^_", ".", name, flags=re.ASCII)
    while name in nodes:
        name += "_"
    return name

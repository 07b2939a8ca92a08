"""Which tensors of a graph are fixed before it runs, and which cannot stand alone."""

import re
from collections.abc import Collection, Sequence
from typing import Any

import tensorflow as tf

from common.graph import tf_nodes
from common.graph.tf_nodes import owner

TABLE_FILLERS = ("LookupTableImport", "InitializeTable")
SHAPE_READERS = ("Shape", "ShapeN", "Size", "Rank")


def fixed(nodes: Sequence[Any], weights: Collection[str] = ()) -> set[str]:
    """The nodes that depend on constants and shapes alone."""
    found = {owner(tensor) for tensor in weights}
    for node in nodes:
        sources = [owner(tensor) for tensor in tf_nodes.operands(node)]
        if node.op in ("Const", *SHAPE_READERS) or (
            sources and found.issuperset(sources) and not draws_random_numbers(node)
        ):
            found.add(node.name)
    return found


def draws_random_numbers(node: Any) -> bool:
    words = ("Random", "TruncatedNormal", "Multinomial", "Sample", "Timestamp")
    return not node.op.startswith("Stateless") and any(word in node.op for word in words)


def taking_integers(nodes: Sequence[Any], dtypes: dict[str, int], inputs: list[str]) -> set[str]:
    """The nodes that these inputs' integers reach, before anything has made them small."""
    wide = {tf.int32.as_datatype_enum, tf.int64.as_datatype_enum}
    carriers, found = {owner(tensor) for tensor in inputs}, set()
    for node in nodes:
        taken = (t for t in tf_nodes.operands(node) if dtypes[t] in wide and owner(t) in carriers)
        if node.op not in SHAPE_READERS and any(taken):
            found.add(node.name)
            if not re.search("Mod|Bucket|Lookup|ArgM|Gather|OneHot|Clip|Min|Where", node.op):
                carriers.add(node.name)
    return found


def conditional(nodes: Sequence[Any]) -> set[str]:
    """The nodes within TensorFlow 1's branches and loops, which run many times or not at all."""
    under: dict[str, frozenset[str]] = {}  # for each node, the conditions and frames around it
    by_name = {node.name: node for node in nodes}

    def predicate(tensor: str) -> str:
        while (node := by_name[owner(tensor)]).op == "Identity":
            tensor = node.input[0]
        return tf_nodes.with_port(tensor)

    def around(tensor: str) -> frozenset[str]:
        node = by_name[owner(tensor)]
        if node.op != "Switch":
            return under[node.name]
        return under[node.name] | {f"{predicate(node.input[1])} is {tensor.endswith(':1')}"}

    frames: dict[str, frozenset[str]] = {}  # for each Enter's frame, what lies around it
    for node in nodes:
        known = [around(tensor) for tensor in node.input if owner(tensor) in under]
        inside = frozenset().union(*known)
        if node.op == "Merge" and known:
            inside = frozenset.intersection(*known)
        elif node.op == "Enter":
            frame = node.attr["frame_name"].s.decode()
            frames[frame] = frames.get(frame, frozenset()) | inside
            inside |= {frame}
        elif node.op == "Exit":
            inside = max((frames[name] for name in inside & frames.keys()), key=len)
        under[node.name] = inside
    return {name for name, inside in under.items() if inside or by_name[name].op == "Switch"}


def uncuttable(nodes: Sequence[Any], dtypes: dict[str, int]) -> set[str]:
    """The tensors that no placeholder can stand for, in TensorFlow or in OpenVINO."""
    inner = conditional(nodes)
    flows = {  # a float that stands for a TensorArray's contents
        tf_nodes.operands(node)[-1]
        for node in nodes
        if node.op.startswith("TensorArray") and len(tf_nodes.operands(node)) > 1
    }
    opaque = {t.as_datatype_enum for t in (tf.resource, tf.variant, tf.complex64, tf.complex128)}
    return flows | {
        tensor for tensor, dtype in dtypes.items() if dtype in opaque or owner(tensor) in inner
    }

"""A MetaGraph with its checkpoint, as TensorFlow 1's Saver writes them."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import tensorflow as tf

from common.core.errors import UsageError, suggest
from common.core.port import Port
from common.graph import tf_nodes
from common.model import tf_load, tf_safety
from common.model.tf_load import Loaded

_TRAINS = re.compile(r"(Resource)?(Sparse)?Apply.*")


def load(path: Path, wanted: str | None, ends: Sequence[str], trust: bool, copy: Path) -> Loaded:
    """Without a signature, the outputs are `ends`, or else all that its inputs lead to."""
    meta = tf_load.parse(path, tf.compat.v1.MetaGraphDef)
    tf_load.require_graph(path, meta.graph_def)
    prefix = path.with_suffix("")
    linked = tf_load.link_checkpoint(prefix, copy)
    if tf_load.has_variables(meta.graph_def) and not (linked and meta.saver_def.restore_op_name):
        raise UsageError(
            f"{path} has variables, but not their values. Put {prefix.name}.index and its .data "
            "files beside it, as tf.compat.v1.train.Saver writes them."
        )
    setup = tf_load.setup_of(meta, path.parent, linked)
    setup += [(name, {}) for name in meta.collection_def["table_initializer"].node_list.value]
    name, others = None, list[str]()
    if meta.signature_def or wanted:
        name, others = tf_load.choose(path, meta, wanted)
        inputs, outputs = tf_load.ports_of(meta.signature_def[name])
    else:
        inputs, outputs = _ends(path, meta.graph_def, ends, trust)
    loaded = tf_load.checked(meta, inputs, outputs, setup, [path.parent, copy], trust)
    if name and name != tf_load.DEFAULT and others:
        tf_load.keep_one_signature(meta, name)
        path = copy / "checkpoint.meta"
        path.write_bytes(meta.SerializeToString())
    return replace(loaded, convertible=path, signature=name, others=others)


def _ends(
    path: Path, graph: Any, ends: Sequence[str], trust: bool
) -> tuple[list[Port], list[Port]]:
    nodes, functions = {node.name: node for node in graph.node}, tf_nodes.functions_of(graph)
    if not ends and any(_TRAINS.fullmatch(node.op) for node in graph.node):
        raise UsageError(
            f"{path} holds the ops that trained it, which ovc cannot convert. Name the tensors "
            "that you want with --outputs, and that part is frozen and checked."
        )
    fed = {node.name for node in graph.node if node.op == "Placeholder"}
    for node in tf_nodes.in_order(graph.node):  # which leaves out what saves and restores
        if not fed.isdisjoint(map(tf_nodes.owner, node.input)):
            fed.add(node.name)
    reached = tf_nodes.needed(nodes, ends or [name for name in nodes if name in fed])
    tf_safety.check(reached, functions, trust)
    dtypes = {t: d for node in reached for t, d in tf_nodes.results(node, functions).items()}
    for word in (word for word in ends if tf_nodes.with_port(word) not in dtypes):
        choices = suggest(word, sorted(fed))
        raise UsageError(f"--outputs names {word!r}, which is no tensor of the model. {choices}")
    named = [tf_load.port_of(word, word, dtypes[tf_nodes.with_port(word)], None) for word in ends]
    return tf_load.placeholders(reached), named or tf_load.last_results(reached, functions)

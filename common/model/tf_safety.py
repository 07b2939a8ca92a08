"""A model is a program. This refuses the ops with which it could reach outside its process."""

import re
from collections.abc import Collection, Sequence
from typing import Any

import tensorflow as tf

from common.core.errors import UsageError
from common.engines import tf_reach
from common.graph import tf_nodes

# What loading a SavedModel does: it reads the checkpoint and the vocabularies.
LOADING = ("RestoreV2", "InitializeTableFromTextFile", "InitializeTableFromTextFileV2")
SAVING = ("SaveV2", "MergeV2Checkpoints", "ShardedFilename")

_NOT_ITS_OWN = "not a file of the model"


def check(
    nodes: Sequence[Any], functions: tf_nodes.Functions, trust: bool, allowed: Collection[str] = ()
) -> None:
    for node in tf_nodes.with_bodies(nodes, functions):
        if node.op in functions and not tf_nodes.definition(node.op):
            continue
        if not tf_nodes.definition(node.op):
            raise UsageError(
                f"The model has the op {node.op} at {node.name}, which this TensorFlow does not "
                "know: a custom op, or one from a later release. Export the model without it, or "
                "check it where a TensorFlow that has it is installed."
            )
        if not trust and node.op not in allowed and tf_reach.reaches_out(node):
            harm = "calls Python" if "PyFunc" in node.op else "may touch files or the machine"
            raise UsageError(
                f"The model has the op {node.op} at {node.name}, which {harm}. Nothing was run. "
                "If you trust whoever made the model, add --trust."
            )


def confine(graph: Any, files: Sequence[bytes]) -> None:
    """Has each op of LOADING fail on any other file, since only a run shows which it is given."""
    for body in (graph.node, *(function.node_def for function in graph.library.function)):
        taken = {node.name for node in body}
        for node in [node for node in body if node.op in LOADING]:
            scope = f"{node.name}/confined"
            while any(name.startswith(scope) for name in taken):
                scope += "_"
            file = node.input[0 if node.op == "RestoreV2" else 1]
            body.extend(_assert_among(file, files, scope, nested=body is not graph.node))
            node.input.append(f"^{scope}")


def explain_refusal(error: str) -> None:
    """Raises if loading failed because of `confine`."""
    if found := re.search(rf"\[{_NOT_ITS_OWN}\] \[([^]]*)", error):
        raise UsageError(
            f"As it loads, the model would read {found[1]}, which is none of its own files. "
            "If you trust whoever made the model, add --trust."
        )


def _assert_among(file: str, files: Sequence[bytes], scope: str, nested: bool) -> list[Any]:
    def result(node: Any) -> str:
        return next(iter(tf_nodes.results(node, {}, nested)))

    text = tf.string.as_datatype_enum
    allowed = tf_nodes.constant(f"{scope}/files", list(files), tf.string)
    axis = tf_nodes.constant(f"{scope}/axis", -1)
    why = tf_nodes.constant(f"{scope}/why", _NOT_ITS_OWN)
    equal = tf_nodes.make("Equal", f"{scope}/equal", [file, result(allowed)], T=text)
    among = tf_nodes.make("Any", f"{scope}/among", [result(equal), result(axis)])
    assertion = tf_nodes.make("Assert", scope, [result(among), result(why), file])
    assertion.attr["T"].list.type.extend([text, text])
    return [allowed, axis, why, equal, among, assertion]

"""An upstream test's GraphDef, and which of its nodes are outputs."""

from pathlib import Path
from typing import Any

import msgspec
import tensorflow as tf

from common.core.errors import BuildError
from common.core.reference import GRAPH, INPUTS
from common.core.tensors import load_arrays, save_arrays
from common.engines.references.tf_graph import run_graph

ANSWERS = "answers.npz"
VERSION: str = tf.__version__
NEVER_OUTPUTS = {
    "Const", "Assign", "NoOp", "Placeholder", "Assert", "switch_t", "switch_f",
    "TensorArrayCloseV3",
}  # fmt: skip


def definition(model: Any) -> Any:
    if isinstance(model, tf.Graph):
        return model.as_graph_def()
    if not isinstance(model, tf.compat.v1.GraphDef):
        raise BuildError(
            f"_test takes a GraphDef or a tf.Graph first, not a {type(model).__name__}"
        )
    return model


def only_placeholders(graph_def: Any) -> bool:
    return {node.op for node in graph_def.node} == {"Placeholder"}


def load(graph_def: Any) -> Any:
    with tf.Graph().as_default() as graph:
        tf.import_graph_def(graph_def, name="")
    return graph


class AnswerGraph(msgspec.Struct):
    """Runs the folder's graph on its inputs, and saves ANSWERS there."""

    folder: str

    def run(self) -> None:
        graph = load(tf.compat.v1.GraphDef.FromString(Path(self.folder, GRAPH).read_bytes()))
        fed = load_arrays(Path(self.folder, INPUTS))
        save_arrays(Path(self.folder, ANSWERS), run_graph(graph, fed, outputs(graph)))


def outputs(graph: Any) -> list[str]:
    """Port 0 of each node that nothing depends on."""
    used = needed(graph)
    found = [
        op.outputs[0].name
        for op in graph.get_operations()
        if op.outputs
        and op.name not in used
        and not {op.type, op.name.rpartition("/")[2]} & NEVER_OUTPUTS
    ]
    if not found:
        raise BuildError("the graph has no output to compare. Wrap the result in tf.identity.")
    return found


def needed(graph: Any) -> set[str]:
    """The nodes that another node consumes, or has a control dependency on."""
    return {
        source.name
        for op in graph.get_operations()
        for source in (*(tensor.op for tensor in op.inputs), *op.control_inputs)
    }

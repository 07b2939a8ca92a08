"""What a graph has any number of: the trips of a loop, and the tensors in an op's list."""

from pathlib import Path
from typing import Any

import tensorflow as tf
from tensorflow.python.framework import op_def_registry

from common.core.reference import GRAPH, INPUTS
from common.core.tensors import load_arrays, split_runs
from common.engines.references.jobs import Count
from common.engines.references.tf_graph import feeds

FUNCTIONAL_LOOPS = ("While", "StatelessWhile")


def count(request: Count) -> dict[str, int]:
    """The most of each. What the graph has none of is left out."""
    graph = tf.compat.v1.GraphDef.FromString(Path(request.folder, GRAPH).read_bytes())
    counts: dict[str, int] = {}
    called = [node for function in graph.library.function for node in function.node_def]
    for node in (node for node in (*graph.node, *called) if node.op in request.ops):
        about = op_def_registry.get(node.op)
        for what, arguments in (("operands", about.input_arg), ("outputs", about.output_arg)):
            for argument in (a for a in arguments if a.number_attr or a.type_list_attr):
                attr = node.attr[argument.number_attr or argument.type_list_attr]
                counts[what] = max(counts.get(what, 0), attr.i or len(attr.list.type))
    if any(node.op in (*FUNCTIONAL_LOOPS, "LoopCond") for node in graph.node):
        counts["trips"] = _trips(graph, request)
    return counts


def _trips(graph: Any, request: Count) -> int:
    """TensorFlow's trace lists a loop's condition once for each trip, and once more."""
    for node in (node for node in graph.node if node.op in FUNCTIONAL_LOOPS):
        node.attr["_lower_using_switch_merge"].b = True  # or the trace would show one step
    with tf.Graph().as_default() as imported:
        tf.import_graph_def(graph, name="")
    traced = tf.compat.v1.RunOptions(trace_level=tf.compat.v1.RunOptions.SOFTWARE_TRACE)
    config = tf.compat.v1.ConfigProto(device_count={"GPU": 0})
    config.graph_options.rewrite_options.disable_meta_optimizer = True
    most = 0
    with tf.compat.v1.Session(graph=imported, config=config) as session:
        for inputs in split_runs(load_arrays(Path(request.folder, INPUTS))):
            trace = tf.compat.v1.RunMetadata()
            session.run(request.outputs, feeds(inputs), traced, trace)
            steps = [step for device in trace.step_stats.dev_stats for step in device.node_stats]
            tests = [step.node_name for step in steps if "= LoopCond(" in step.timeline_label]
            most = max([most, *(tests.count(name) - 1 for name in set(tests))])
    return most

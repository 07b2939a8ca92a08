"""Opens a loop or a branch, so that the nodes inside can be cut like any others."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from common.core.tensors import Arrays
from common.graph import tf_nodes
from common.graph.tf_flat import Flat
from common.graph.tf_freeze import INT32
from common.graph.tf_inline import Inliner

MAX_UNROLLED_NODES = 4000  # the later rounds stay in the loop, which can be opened again


def unroll(flat: Flat, name: str, inputs: Arrays, branch: int | None) -> Flat | None:
    """None when there is no such branch. A loop's only one is its body, run at least once."""
    node = flat.nodes[name]
    inliner, renamed = Inliner(flat.functions, flat.nodes), dict[str, str]()
    inliner.labels = dict(flat.labels)
    position = list(flat.nodes).index(name)
    inliner.extend(flat.graph.node[:position], renamed)
    operands, label = tf_nodes.operands(node), flat.describe(node).label
    if node.op.endswith("While"):
        if branch:
            return None
        rounds = _rounds(flat, node, inputs) if branch is None else 1
        body = node.attr["body"].func.name
        size = len(tf_nodes.with_bodies(flat.functions[body].node_def, flat.functions))
        unrolled = min(rounds, max(1, MAX_UNROLLED_NODES // max(1, size)))
        for _ in range(unrolled):
            operands = inliner.call(body, operands, scope_of(label, flat.functions[body]))
        if unrolled < rounds:
            rest = tf_nodes.copy(node)
            rest.input[:] = operands
            operands = inliner.add(rest, label)
        outputs = operands
    else:
        bodies = [reference.name for reference in tf_nodes.callees(node)]  # else comes before then
        index = _taken(flat, node, inputs, len(bodies)) if branch is None else branch
        if index >= len(bodies):
            return None
        scope = scope_of(label, flat.functions[bodies[index]])
        outputs = inliner.call(bodies[index], operands[1:], scope)
    renamed.update(zip(tf_nodes.results(node, flat.functions), outputs, strict=True))
    inliner.extend(flat.graph.node[position + 1 :], renamed)
    fetched = {key: renamed[tensor] for key, tensor in flat.outputs.items()}
    return inliner.finish(flat.weights, flat.inputs, fetched, flat.graph.versions)


def labels_within(node: Any, label: str, functions: tf_nodes.Functions) -> Iterator[str]:
    """Its own, and those that the nodes of its bodies get when they are put in its place."""
    yield label
    is_call = node.op in tf_nodes.CALLS or node.op in functions
    for name in (node.op, *(reference.name for reference in tf_nodes.callees(node))):
        if (body := functions.get(name)) is not None and body.node_def:
            scope = label[: label.rfind("/") + 1] if is_call else scope_of(label, body)
            others = {key: each for key, each in functions.items() if key != name}
            for inner in body.node_def:
                yield from labels_within(inner, scope + inner.name, others)


def scope_of(label: str, body: Any) -> str:
    """TensorFlow names a body's nodes after their loop, though not after the calls around it."""
    first = next((inner.name for inner in body.node_def), "")
    starts = [0, *(place + 1 for place, letter in enumerate(label) if letter == "/")]
    return next((label[:at] for at in starts if first.startswith(f"{label[at:]}/")), f"{label}/")


def _taken(flat: Flat, node: Any, inputs: Arrays, count: int) -> int:
    choice = flat.values([node.input[0]], inputs)[node.input[0]]
    if node.op.endswith("If"):
        return int(bool(choice) if choice.ndim == 0 else choice.size > 0)
    return int(choice) if 0 <= choice < count else count - 1


def _rounds(flat: Flat, loop: Any, inputs: Arrays) -> int:
    """Runs a copy of the loop that carries a counter."""
    counted, functions = tf_nodes.copy(loop), dict(flat.functions)
    for attribute in ("cond", "body"):
        function = tf_nodes.copy(functions[loop.attr[attribute].func.name])
        function.signature.name = counted.attr[attribute].func.name = f"layercheck_{attribute}"
        function.signature.input_arg.add(name="layercheck_round", type=INT32)
        function.attr.pop("_input_shapes", None)
        functions[function.signature.name] = function
    body = functions["layercheck_body"]
    terms = ["layercheck_round", "layercheck_one:output:0"]
    body.node_def.append(tf_nodes.constant("layercheck_one", np.int32(1)))
    body.node_def.append(tf_nodes.make("AddV2", "layercheck_sum", terms, T=INT32))
    body.signature.output_arg.add(name="layercheck_next", type=INT32)
    body.ret["layercheck_next"] = "layercheck_sum:z:0"
    counted.input[:] = [*tf_nodes.operands(loop), "layercheck_zero:0"]
    counted.attr["T"].list.type.append(INT32)
    del counted.attr["output_shapes"].list.shape[:]
    zero = tf_nodes.constant("layercheck_zero", np.int32(0))
    nodes = [zero, *(counted if node.name == loop.name else node for node in flat.graph.node)]
    graph = tf_nodes.assemble(nodes, functions, flat.graph.versions)
    counter = {"rounds": f"{loop.name}:{len(counted.input) - 1}"}
    return int(Flat(graph, flat.weights, flat.inputs, counter, {}).run(inputs)["rounds"])

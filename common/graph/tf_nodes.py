"""Reading and ordering the nodes of a GraphDef or a function, without importing them."""

import functools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import tensorflow as tf
from tensorflow.python.framework import op_def_registry

from common.core.errors import UsageError

NodeDef = tf.compat.v1.NodeDef
Functions = dict[str, Any]  # FunctionDefs by name

CALLS = ("PartitionedCall", "StatefulPartitionedCall")
MAX_NODES = 200_000
MAX_NESTING = 64

definition = functools.cache(op_def_registry.get)


def functions_of(graph: Any) -> Functions:
    return {function.signature.name: function for function in graph.library.function}


def owner(tensor: str) -> str:
    return tensor.lstrip("^").partition(":")[0]


def with_port(tensor: str) -> str:
    return tensor if ":" in tensor or tensor.startswith("^") else f"{tensor}:0"


def operands(node: Any) -> list[str]:
    return [tensor for tensor in node.input if not tensor.startswith("^")]


def make(op: str, name: str, inputs: Iterable[str] = (), **types: int) -> Any:
    node = NodeDef(op=op, name=name, input=inputs)
    for attribute, dtype in types.items():
        node.attr[attribute].type = dtype
    return node


def constant(name: str, value: Any, dtype: Any = None) -> Any:
    tensor = tf.make_tensor_proto(value, dtype)
    node = make("Const", name, dtype=tensor.dtype)
    node.attr["value"].tensor.CopyFrom(tensor)
    return node


def placeholder(name: str, dtype: int, shape: Any) -> Any:
    node = make("Placeholder", name, dtype=dtype)
    node.attr["shape"].shape.CopyFrom(tf.TensorShape(shape).as_proto())
    return node


def copy(message: Any) -> Any:
    twin = type(message)()
    twin.CopyFrom(message)
    return twin


def results(node: Any, functions: Functions, nested: bool = False) -> dict[str, int]:
    """The dtype of each output, by its name in a graph, or in a function if `nested`."""
    signature = functions[node.op].signature if node.op in functions else definition(node.op)

    def attribute(name: str) -> Any:
        if name in node.attr:
            return node.attr[name]
        return next(known.default_value for known in signature.attr if known.name == name)

    found: dict[str, int] = {}
    for result in signature.output_arg:
        if result.type_list_attr:
            dtypes = list(attribute(result.type_list_attr).list.type)
        else:
            count = attribute(result.number_attr).i if result.number_attr else 1
            dtypes = [attribute(result.type_attr).type if result.type_attr else result.type] * count
        for index, dtype in enumerate(dtypes):
            port = f"{result.name}:{index}" if nested else len(found)
            found[f"{node.name}:{port}"] = dtype
    return found


def callees(node: Any) -> Iterator[Any]:
    """The references to functions among a node's attributes."""
    for name in sorted(node.attr):
        value = node.attr[name]
        if not name.startswith("_"):
            yield from [value.func] if value.HasField("func") else value.list.func


def called(nodes: Iterable[Any], functions: Functions) -> Functions:
    """The functions that these nodes reach."""
    found: Functions = {}
    pending = list(nodes)
    while pending:
        node = pending.pop()
        for name in (node.op, *(reference.name for reference in callees(node))):
            if name in functions and name not in found:
                found[name] = functions[name]
                pending += functions[name].node_def
    return found


def with_bodies(nodes: Sequence[Any], functions: Functions) -> list[Any]:
    bodies = called(nodes, functions).values()
    return [*nodes, *(node for function in bodies for node in function.node_def)]


def needed(nodes: Mapping[str, Any], tensors: Iterable[str]) -> list[Any]:
    """What the tensors depend on, each node just after its sources, but for a loop's way back."""
    order, seen = [], set()
    roots = [(owner(tensor), False) for tensor in tensors]
    for root in roots:
        stack = [root]
        while stack:
            name, ready = stack.pop()
            if ready:
                order.append(nodes[name])
            elif name in nodes and name not in seen:
                seen.add(name)
                stack.append((name, True))
                for source in map(owner, reversed(nodes[name].input)):
                    back = source in nodes and nodes[source].op == "NextIteration"
                    (roots if back else stack).append((source, False))
    return order


def in_order(nodes: Iterable[Any]) -> list[Any]:
    by_name = {node.name: node for node in nodes}
    return needed(by_name, by_name)


def assemble(nodes: Sequence[Any], functions: Functions, versions: Any) -> Any:
    graph = tf.compat.v1.GraphDef(node=nodes, versions=versions)
    graph.library.function.extend(called(nodes, functions).values())
    return graph


def start(graph_def: Any) -> Any:
    """A session with Grappler and XLA off, so that each op's own kernel gives its answer."""
    config = tf.compat.v1.ConfigProto(device_count={"GPU": 0}, allow_soft_placement=True)
    config.graph_options.rewrite_options.disable_meta_optimizer = True
    config.graph_options.optimizer_options.opt_level = tf.compat.v1.OptimizerOptions.L0
    for function in graph_def.library.function:
        function.attr.pop("_XlaMustCompile", None)
    for body in (graph_def.node, *(function.node_def for function in graph_def.library.function)):
        for call in (node for node in body if node.op in CALLS):  # each has settings of its own
            call.attr["config_proto"].s = config.SerializeToString()
            call.attr.pop("_XlaMustCompile", None)
    with tf.Graph().as_default() as graph:
        tf.import_graph_def(graph_def, name="")
    return tf.compat.v1.Session(graph=graph, config=config)


def require_within_limits(nodes: int, nesting: int) -> None:
    if nodes > MAX_NODES or nesting > MAX_NESTING:
        raise UsageError(
            f"The graph is over the limit of {MAX_NODES:,} nodes, or of {MAX_NESTING} functions "
            "inside one another. Export the model in parts, and check each."
        )

"""From a running model to a flat graph: its variables and tables become constants.

TensorFlow's own freezer renames the nodes, and leaves the lookups inside loops unconverted.
"""

from collections.abc import Sequence
from typing import Any

import tensorflow as tf

from common.core.port import Port
from common.core.tensors import Arrays, as_tensor
from common.graph import tf_nodes
from common.graph.outline import STATE
from common.graph.tf_flat import Flat, fetch
from common.graph.tf_inline import Inliner
from common.graph.tf_nodes import make

RESOURCE, INT32 = tf.resource.as_datatype_enum, tf.int32.as_datatype_enum
LARGEST_INLINE_CONSTANT = 1024  # bytes

_VARIABLES = ("VarHandleOp", "VariableV2", "Variable")
_TABLES = ("HashTableV2", "MutableHashTableV2")
_UPDATES = {"AssignAddVariableOp": "AddV2", "AssignSubVariableOp": "Sub"}


def readers(graph: Any) -> list[Any]:
    """The nodes that `freeze` needs in the session, to see the variables and tables."""
    added = []
    for node in graph.node:
        name, dtype = f"{node.name}/layercheck", {k: v.type for k, v in node.attr.items()}
        if node.op in _VARIABLES:
            op, key = ("ReadVariableOp", "dtype") if node.op == "VarHandleOp" else ("Identity", "T")
            added.append(make(op, name, [node.name], **{key: dtype["dtype"]}))
        elif node.op in _TABLES:
            types = dict(Tkeys=dtype["key_dtype"], Tvalues=dtype["value_dtype"])
            added.append(make("LookupTableExportV2", name, [node.name], **types))
    return added


def freeze(
    graph: Any, session: Any, inputs: Sequence[Port], outputs: Sequence[Port]
) -> tuple[Flat, Arrays]:
    """The flat graph, and the first values of the variables that it writes."""
    by_name = {node.name: node for node in graph.node}
    shapes = {tf_nodes.owner(port.tensor): port for port in inputs}
    for name, port in shapes.items():  # a signature may feed the middle of a graph
        sizes = None if port.shape is None else [None if n < 0 else n for n in port.shape]
        by_name[name] = tf_nodes.placeholder(name, tf.as_dtype(port.dtype).as_datatype_enum, sizes)
    nodes = tf_nodes.needed(by_name, [port.tensor for port in outputs])
    variables = {f"{n.name}:0": f"{n.name}/layercheck:0" for n in nodes if n.op in _VARIABLES}
    weights = fetch(session, variables, {})

    inliner, renamed = Inliner(tf_nodes.functions_of(graph), by_name), dict[str, str]()
    for node in nodes:
        if node.op in _TABLES:
            renamed[f"{node.name}:0"] = _filled_table(inliner, node, session)
        else:
            inliner.extend([node], renamed)
    dtypes = {t: by_name[tf_nodes.owner(t)].attr["dtype"].type for t in variables}
    frozen, written = _without_variables(
        list(inliner.nodes.values()), dtypes, inliner.functions, False
    )
    inliner.nodes = {node.name: _as_weight(node, weights) for node in frozen}
    fed = {port.name: port.tensor for port in inputs}
    fetched = {port.name: renamed[port.tensor] for port in outputs}
    state = {}
    for variable in sorted(written.keys() & variables.keys()):
        name = STATE + tf_nodes.owner(variable)
        fed[name], fetched[name], state[name] = variable, written[variable], weights.pop(variable)
    return inliner.finish(weights, fed, fetched, graph.versions), state


def _filled_table(inliner: Inliner, table: Any, session: Any) -> str:
    keys, values = session.run([f"{table.name}/layercheck:{port}" for port in (0, 1)])
    types = dict(Tin=table.attr["key_dtype"].type, Tout=table.attr["value_dtype"].type)
    operands = [
        *inliner.add(tf_nodes.copy(table)),
        *inliner.add(tf_nodes.constant("", keys, types["Tin"]), f"{table.name}/keys"),
        *inliner.add(tf_nodes.constant("", values, types["Tout"]), f"{table.name}/values"),
    ]
    filler = make("LookupTableImportV2", "", operands, **types)
    inliner.add(filler, f"{table.name}/fill")
    filled = make("Identity", "", [operands[0], f"^{filler.name}"], T=RESOURCE)
    return inliner.add(filled, f"{table.name}/filled")[0]


def _as_weight(node: Any, weights: Arrays) -> Any:
    tensor = f"{node.name}:0"
    large = node.op == "Const" and node.ByteSize() > LARGEST_INLINE_CONSTANT
    if large and not node.input and tf.as_dtype(node.attr["dtype"].type).is_floating:
        weights[tensor] = as_tensor(tf.make_ndarray(node.attr["value"].tensor))
    if tensor not in weights:
        return node
    return tf_nodes.placeholder(node.name, node.attr["dtype"].type, weights[tensor].shape)


def _without_variables(
    nodes: Sequence[Any], dtypes: dict[str, int], functions: tf_nodes.Functions, nested: bool
) -> tuple[list[Any], dict[str, str]]:
    """The new nodes, and for each variable that they write, the tensor with its last value.

    `dtypes` has the tensors that held a variable's handle and now hold its value, and grows.
    """
    frozen = []
    written: dict[str, str] = {}
    values: dict[str, str] = {}  # what each read gives, so that its users can go round it
    renamed: dict[str, str] = {}  # in a function, a tensor's name depends on its op
    for node in nodes:
        inputs = [renamed.get(tensor, tensor) for tensor in node.input]
        node.input[:] = [values.get(tensor, tensor) for tensor in inputs]
        held = {i: dtypes[tensor] for i, tensor in enumerate(inputs) if tensor in dtypes}
        if not held:
            frozen.append(node)
            continue
        op, handle, old = node.op, node.input[0], list(tf_nodes.results(node, functions, nested))
        node.input[:] = [written.get(tensor, tensor) for tensor in node.input]
        if any(tf_nodes.callees(node)):
            dtypes |= {old[i]: held[i] for i in _retype_call(node, held, functions)}
            frozen.append(node)
            continue
        if op == "ReadVariableOp" and not nested and len(node.input) == 1:
            values[old[0]] = node.input[0]
        *extra, node = _on_value(node, held[min(held)], nested)
        frozen += [*extra, node]
        new = list(tf_nodes.results(node, functions, nested))
        renamed.update(zip(old, new, strict=False))
        if new and not old:
            written[handle] = new[0]
        elif op in ("Identity", "Enter", "Switch") and 0 in held:
            dtypes |= dict.fromkeys(new, held[0])
    return frozen, written


def _on_value(node: Any, dtype: int, nested: bool) -> list[Any]:
    """The nodes that do to a value what this one does to a variable."""
    name, inputs = node.name, list(node.input)
    if node.op == "ReadVariableOp":
        return [make("Identity", name, inputs, T=dtype)]
    if node.op == "AssignVariableOp":
        return [make("Identity", name, inputs[1:], T=dtype)]
    if node.op in _UPDATES:
        return [make(_UPDATES[node.op], name, inputs, T=dtype)]
    if node.op == "VariableShape":
        return [make("Shape", name, inputs, T=dtype, out_type=node.attr["out_type"].type or INT32)]
    if node.op.startswith("ResourceGather"):
        types = dict(Tparams=dtype, Tindices=node.attr["Tindices"].type)
        if node.op == "ResourceGatherNd":
            return [make("GatherNd", name, inputs, **types)]
        axis = tf_nodes.constant(f"{name}/layercheck_axis", node.attr["batch_dims"].i)
        axis.input.extend(inputs[2:])
        axis_tensor = f"{axis.name}:output:0" if nested else f"{axis.name}:0"
        gather = make("GatherV2", name, [*inputs[:2], axis_tensor], Taxis=INT32, **types)
        gather.attr["batch_dims"].i = node.attr["batch_dims"].i
        return [axis, gather]
    if "T" in node.attr and node.attr["T"].type == RESOURCE:
        node.attr["T"].type = dtype
    return [node]


def _retype_call(node: Any, held: dict[int, int], functions: tf_nodes.Functions) -> list[int]:
    """Hands values to the functions of a loop, branch or call. Returns the outputs with one."""
    loop = node.op.endswith("While")
    offset = 0 if loop or node.op in tf_nodes.CALLS else 1  # a branch's first operand picks it
    arguments = {index - offset: dtype for index, dtype in held.items()}
    for index, dtype in arguments.items():
        node.attr["T" if loop else "Tin"].list.type[index] = dtype
        if loop and node.attr["output_shapes"].list.shape:
            unknown = tf.TensorShape(None).as_proto()
            node.attr["output_shapes"].list.shape[index].CopyFrom(unknown)
    for reference in tf_nodes.callees(node):
        function = _on_values(functions[reference.name], arguments, functions)
        function.signature.name = reference.name = f"{reference.name}_frozen_{len(functions)}"
        functions[reference.name] = function
    return list(arguments) if loop else []


def _on_values(original: Any, arguments: dict[int, int], functions: tf_nodes.Functions) -> Any:
    function = tf_nodes.copy(original)
    dtypes = {}
    for index, dtype in arguments.items():
        parameter = function.signature.input_arg[index]
        parameter.type = dtypes[parameter.name] = dtype
        del parameter.handle_data[:]
        function.arg_attr.pop(index, None)
    function.attr.pop("_input_shapes", None)
    body = [tf_nodes.copy(node) for node in tf_nodes.in_order(function.node_def)]
    before = {node.name: list(tf_nodes.results(node, functions, True)) for node in body}
    for node in body:
        node.attr.pop("_output_shapes", None)
        node.attr.pop("_class", None)
    body, _ = _without_variables(body, dtypes, functions, True)
    after = {node.name: list(tf_nodes.results(node, functions, True)) for node in body}
    renamed = {t: u for name in before for t, u in zip(before[name], after[name], strict=False)}
    for result in function.signature.output_arg:
        tensor = renamed.get(function.ret[result.name], function.ret[result.name])
        function.ret[result.name], result.type = tensor, dtypes.get(tensor, result.type)
        del result.handle_data[:]
    del function.node_def[:]
    function.node_def.extend(body)
    return function

"""Makes edits in a graph, and in the bodies of its loops, branches and functions."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import tensorflow as tf
from tensorflow.python.framework.function_def_to_graph import function_def_to_graph

from common.core.program import OPENVINO_OP, REPAIR_SCOPE
from common.graph import tf_cut, tf_nodes
from common.graph.tf_flat import Flat
from common.graph.tf_unroll import scope_of
from common.repairs import parts, tf_build
from common.repairs.edits import ApplyEdits, Edit, Fence, Replace, Rewritten
from common.repairs.tf_build import Results

_SOURCES = ("Const", "Placeholder")


def rewrite_file(job: ApplyEdits) -> Rewritten:
    graph = tf.compat.v1.GraphDef.FromString(Path(job.source).read_bytes())
    return save(Flat(graph, {}, {}, {name: name for name in job.outputs}, {}), job.edits, job.to)


def save(flat: Flat, edits: Sequence[Edit], to: str) -> Rewritten:
    """For a graph whose outputs are nodes of their own, which keep their names."""
    edited, made = rewrite(flat, edits)
    Path(to).write_bytes(tf_cut.standalone(edited).SerializeToString(deterministic=True))
    return Rewritten(made, list(_places_for_fences(flat)))


def rewrite(flat: Flat, edits: Sequence[Edit]) -> tuple[Flat, list[Edit]]:
    """Returns the new graph, and the edits that were made."""
    editor = _Editor(flat, dict(flat.functions))
    for edit in edits:
        editor.edits[edit.label, edit.op].append(edit)
    body = _Body(flat.session.graph, None, set(flat.outputs.values()))
    editor.edit(body, flat.graph.node)
    outputs = {name: body.renamed.get(tensor, tensor) for name, tensor in flat.outputs.items()}
    read = {tf_nodes.owner(tensor) for node in flat.graph.node for tensor in node.input}
    # OpenVINO takes any node that nothing reads for an output, so no new one may be left.
    ends = [name for name in flat.nodes if name not in read]
    kept = {node.name for node in tf_nodes.needed(body.nodes, [*outputs.values(), *ends])}
    kept |= {node.name for node in flat.graph.node if _is_input(node, flat)}
    nodes = [node for node in body.nodes.values() if node.name in kept]
    graph = tf_nodes.assemble(nodes, editor.functions, flat.graph.versions)
    made = list(dict.fromkeys(editor.made))
    return Flat(graph, flat.weights, flat.inputs, outputs, flat.labels), made


@dataclass
class _Body:
    """The nodes of a graph or a function, as they are being edited."""

    graph: Any  # a tf.Graph of the old ones, which knows their shapes and constants
    scope: str | None  # what a function's labels begin with
    results: set[str]  # the tensors that leave it
    nodes: dict[str, Any] = field(default_factory=dict)
    renamed: dict[str, str] = field(default_factory=dict)  # what the old tensors' readers now read


@dataclass
class _Editor:
    flat: Flat
    functions: tf_nodes.Functions
    edits: dict[tuple[str, str], list[Edit]] = field(default_factory=lambda: defaultdict(list))
    made: list[Edit] = field(default_factory=list)

    def edit(self, body: _Body, nodes: Sequence[Any]) -> None:
        for old in tf_nodes.in_order(nodes):
            node = tf_nodes.copy(old)
            node.input[:] = [self._reading(body, tensor) for tensor in node.input]
            self._edit_node(body, node)
        for node in body.nodes.values():  # TensorFlow 1's loops lead back to an earlier node
            if node.op == "Merge":
                node.input[:] = [self._reading(body, tensor) for tensor in node.input]

    def _edit_node(self, body: _Body, node: Any) -> None:
        nested = body.scope is not None
        label = f"{body.scope}{node.name}" if nested else self.flat.labels.get(node.name, node.name)
        names = dict.fromkeys([label, node.name])  # facts know a function's node by its name alone
        own = [edit for name in names for edit in self.edits.get((name, node.op), ())]
        if any(tf_nodes.callees(node)):
            self._edit_functions(body, node, label)
        if not own:
            body.nodes[node.name] = node
            return
        op = body.graph.get_operation_by_name(node.name)
        fences = [edit for edit in own if isinstance(edit, Fence)]
        for fence in (fence for fence in fences if fence.side == "input"):
            tensor = op.inputs[fence.index]
            node.input[fence.index] = self._fenced(body, fence, tensor, node.input[fence.index])
        old = list(tf_nodes.results(node, self.functions, nested))
        repairs = [edit for edit in own if isinstance(edit, Replace)]
        new = self._replaced(body, node, op, repairs, old) if repairs else None
        if new is None:
            body.nodes[node.name], new = node, list(old)
        else:
            body.renamed[f"^{node.name}"] = f"^{tf_nodes.owner(next(filter(None, new), ''))}"
        for fence in (fence for fence in fences if fence.side == "output" and new[fence.index]):
            new[fence.index] = self._fenced(body, fence, op.outputs[fence.index], new[fence.index])
        body.renamed |= {was: now for was, now in zip(old, new, strict=True) if now != was}

    def _fenced(self, body: _Body, fence: Fence, tensor: Any, name: str) -> str:
        if not parts.can_be_fenced(tensor):
            return name
        self.made.append(fence)
        return self._splice(body, tensor.op.name, {name: tensor}, lambda x: [parts.fence(*x)])[0]

    def _replaced(
        self, body: _Body, node: Any, op: Any, repairs: list[Replace], old: list[str]
    ) -> list[str] | None:
        used = [
            bool(tensor.consumers()) or name in body.results
            for tensor, name in zip(op.outputs, old, strict=True)
        ]
        names, applied = tf_nodes.operands(node), list[Replace]()
        operands = dict(zip(names, op.inputs, strict=True))

        def build(stand_ins: list[Any]) -> Results:
            by_name = dict(zip(operands, stand_ins, strict=True))
            results, fitting = tf_build.repaired(op, [by_name[n] for n in names], repairs, used)
            applied.extend(fitting)
            return results if fitting else []

        new = self._splice(body, node.name, operands, build)
        self.made += applied
        return new or None

    def _splice(
        self,
        body: _Body,
        near: str,
        operands: dict[str, Any],
        build: Callable[[list[Any]], Results],
    ) -> list[str]:
        """Adds the nodes that `build` makes from the operands, and names its results."""
        scope = f"{near}{REPAIR_SCOPE}{len(body.nodes)}"
        with tf.Graph().as_default() as scratch:
            stand_ins = [self._stand_in(tensor) for tensor in operands.values()]
            with scratch.name_scope(f"{scope}/"):
                results = [x if x is None else tf.convert_to_tensor(x) for x in build(stand_ins)]
        built, nested = scratch.as_graph_def(), body.scope is not None
        self.functions |= tf_nodes.functions_of(built)
        names = {stand_in.name: name for stand_in, name in zip(stand_ins, operands, strict=True)}
        by_name = {node.name: node for node in built.node if f"{node.name}:0" not in names}
        for node in tf_nodes.needed(by_name, [x.name for x in results if x is not None]):
            outputs = (tf_nodes.results(node, self.functions, each) for each in (False, nested))
            names.update(zip(*outputs, strict=True))
            read = (tensor for tensor in map(tf_nodes.with_port, node.input) if tensor in names)
            node.input[:] = [names[tensor] for tensor in read]
            body.nodes[node.name] = node
        for holder in (body.nodes.values(), *(f.node_def for f in built.library.function)):
            for node in (node for node in holder if node.op == parts.CARRIER):
                node.op = OPENVINO_OP
        return ["" if x is None else names[x.name] for x in results]

    def _stand_in(self, tensor: Any) -> Any:
        """A constant where the value is known, so that a repair can read it."""
        is_outermost = tensor.graph is self.flat.session.graph
        value = self.flat.weights.get(tensor.name) if is_outermost else None
        value = tf.get_static_value(tensor) if value is None else value
        if value is None:
            return tf.compat.v1.placeholder(tensor.dtype.base_dtype, tensor.shape)
        return tf.constant(value, tensor.dtype)

    def _edit_functions(self, body: _Body, node: Any, label: str) -> None:
        """The node gets its own copy of each function that changes."""
        for reference in tf_nodes.callees(node):
            function = self.functions[reference.name]
            inside = {each.op for each in tf_nodes.with_bodies(function.node_def, self.functions)}
            if not any(op in inside for _, op in self.edits):
                continue
            op = body.graph.get_operation_by_name(node.name)
            with self.flat.session.graph.as_default():  # which holds the functions that it calls
                graph = function_def_to_graph(function, input_shapes=_shapes_inside(op, function))
            is_call = node.op in tf_nodes.CALLS
            scope = label[: label.rfind("/") + 1] if is_call else scope_of(label, function)
            inner, made = _Body(graph, scope, set(function.ret.values())), len(self.made)
            self.edit(inner, function.node_def)
            if len(self.made) > made:
                reference.name = f"{reference.name}_repaired_{len(self.functions)}"
                self.functions[reference.name] = _with_nodes(function, reference.name, inner)

    @staticmethod
    def _reading(body: _Body, tensor: str) -> str:
        return body.renamed.get(
            tensor if body.scope is not None else tf_nodes.with_port(tensor), tensor
        )


def _shapes_inside(op: Any, function: Any) -> list[Any]:
    """A loop's are those of its results, since what it carries may grow."""
    tensors = op.outputs if op.type.endswith("While") else op.inputs
    return [x.shape for x in tensors[len(tensors) - len(function.signature.input_arg) :]]


def _with_nodes(original: Any, name: str, body: _Body) -> Any:
    function = tf_nodes.copy(original)
    function.signature.name = name
    for result, tensor in original.ret.items():
        function.ret[result] = body.renamed.get(tensor, tensor)
    ends = [*function.ret.values(), *function.control_ret.values()]
    kept = {node.name for node in tf_nodes.needed(body.nodes, sorted(ends))}
    del function.node_def[:]
    function.node_def.extend(node for node in body.nodes.values() if node.name in kept)
    return function


def _is_input(node: Any, flat: Flat) -> bool:
    return node.op == "Placeholder" and f"{node.name}:0" not in flat.weights


def _places_for_fences(flat: Flat) -> Iterator[Fence]:
    """Between two ops first, then at the graph's ends, and last at constants."""
    ranked = []
    for op in flat.session.graph.get_operations():
        label = flat.labels.get(op.name, op.name)
        for tensor in op.outputs if op.type not in (*_SOURCES, "Identity") else ():
            readers = {reader.type for reader in tensor.consumers()}
            if readers and parts.can_be_fenced(tensor):
                rank = 2 if op.name in flat.fixed else int(readers == {"Identity"})
                ranked.append((rank, Fence(label, op.type, "output", tensor.value_index)))
        for index, tensor in enumerate(op.inputs):
            is_shared = len(tensor.consumers()) > 1
            is_edge = tensor.op.type in (*_SOURCES, "Identity") or is_shared
            if is_edge and parts.can_be_fenced(tensor):
                rank = 2 if tensor.op.name in flat.fixed else 1
                ranked.append((rank, Fence(label, op.type, "input", index)))
    return (fence for _, fence in sorted(ranked, key=lambda pair: pair[0]))

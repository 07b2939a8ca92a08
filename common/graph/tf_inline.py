"""Builds a flat graph node by node, with the bodies of functions in place of their calls."""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from common.core.tensors import Arrays
from common.graph import tf_nodes, tf_regions
from common.graph.tf_flat import Flat
from common.graph.tf_nodes import owner


class Inliner:
    def __init__(self, functions: tf_nodes.Functions, reserved: Iterable[str] = ()) -> None:
        self.functions = dict(functions)
        self.nodes: dict[str, Any] = {}
        self.labels: dict[str, str] = {}
        self._reserved = set(reserved)  # for the nodes outside any function

    def add(self, node: Any, label: str | None = None) -> list[str]:
        """Returns its outputs. With a label, the node gets the first free name like it."""
        if label is not None:
            names = (f"{label}_{n}" if n else label for n in itertools.count())
            node.name = next(n for n in names if n not in self.nodes and n not in self._reserved)
            if node.name != label:
                self.labels[node.name] = label
        self.nodes[node.name] = node
        tf_nodes.require_within_limits(len(self.nodes), 0)
        return list(tf_nodes.results(node, self.functions))

    def extend(
        self,
        nodes: Sequence[Any],
        renamed: dict[str, str],
        scope: str | None = None,
        depth: int = 0,
    ) -> None:
        """`renamed` maps the nodes' tensors to ours, and grows. A function's body has a scope."""
        tf_nodes.require_within_limits(0, depth)
        nested = scope is not None
        for original in nodes:
            node = tf_nodes.copy(original)
            node.device = ""
            for attribute in [name for name in node.attr if name.startswith("_")]:
                del node.attr[attribute]
            if nested:  # the order of a function's reads and writes is the order of its nodes
                node.input[:] = [renamed[tensor] for tensor in tf_nodes.operands(node)]
            else:
                node.input[:] = [renamed.get(t, t) for t in map(tf_nodes.with_port, node.input)]
            label = f"{scope or ''}{node.name}"
            if node.op in tf_nodes.CALLS or node.op in self.functions:
                callee = node.op if node.op in self.functions else node.attr["f"].func.name
                inner = label[: label.rfind("/") + 1]
                outputs = self.call(callee, tf_nodes.operands(node), inner, depth + 1)
            else:
                outputs = self.add(node, label if nested else None)
            old = tf_nodes.results(original, self.functions, nested)
            renamed.update(zip(old, outputs, strict=True))

    def call(self, name: str, arguments: Sequence[str], scope: str, depth: int = 1) -> list[str]:
        function = self.functions[name]
        parameters = [parameter.name for parameter in function.signature.input_arg]
        renamed = dict(zip(parameters, arguments, strict=True))
        self.extend(tf_nodes.in_order(function.node_def), renamed, scope, depth)
        return [renamed[function.ret[result.name]] for result in function.signature.output_arg]

    def finish(
        self, weights: Arrays, inputs: Mapping[str, str], outputs: dict[str, str], versions: Any
    ) -> Flat:
        """Drops what the outputs do not need, and the control edges that decide nothing."""
        deciding = tf_regions.conditional(tf_nodes.in_order(self.nodes.values())) | {
            name for name, node in self.nodes.items() if node.op == "LookupTableImportV2"
        }
        for node in self.nodes.values():
            node.input[:] = [t for t in node.input if t[0] != "^" or owner(t) in deciding]
        nodes = tf_nodes.needed(self.nodes, outputs.values())
        kept = {node.name for node in nodes}
        return Flat(
            tf_nodes.assemble(nodes, self.functions, versions),
            {tensor: value for tensor, value in weights.items() if owner(tensor) in kept},
            {name: tensor for name, tensor in inputs.items() if owner(tensor) in kept},
            outputs,
            self.labels,
        )

"""Reads the facts that known failures match on from a TensorFlow graph and its values."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import msgspec
import tensorflow as tf

from common.core.facts import Facts, Traits, joined
from common.core.tensors import Array, split_runs
from common.core.terms import spell
from common.core.traits import traits_of

_PLUMBING = ("Const", "Placeholder", "NoOp")
_MAIN_TYPES = ("T", "Tparams", "element_dtype", "dtype")  # attributes, in the order to try them


def graph_facts(graph: Any, values: Mapping[str, Array], **about: object) -> list[Facts]:
    """The facts of each node. `values` holds the tensors that are known, of any number of runs.

    `about` adds what the graph itself does not show, such as `stripped`.
    """
    operations, runs = graph.get_operations(), split_runs(values)
    inner = [node for f in graph.as_graph_def().library.function for node in f.node_def]
    whole = {
        "ops": sorted({op.type for op in operations} | {node.op for node in inner}),
        "placeholders": [str(sum(op.type == "Placeholder" for op in operations))],
        "runs": [str(len(runs))],
        **{name: [spell(value)] for name, value in about.items()},
    }
    reader = _Reader(runs, _fed_nodes(operations))
    found = [reader.facts(op) for op in operations if op.type not in _PLUMBING]
    found += [_inner_facts(node) for node in inner if node.op not in _PLUMBING]
    return [msgspec.structs.replace(facts, graph=whole) for facts in found]


def readable_tensors(graph: Any) -> list[str]:
    """Those that a session can hand back: no handle or variable, and none of a branch not taken."""
    operations = graph.get_operations()
    if any(op.type in ("Switch", "RefSwitch") for op in operations):
        operations = [op for op in operations if op.type == "Const" and not op.control_inputs]
    return [
        tensor.name
        for op in operations
        for tensor in op.outputs
        if tensor.dtype not in (tf.resource, tf.variant)
        and tensor.dtype == tensor.dtype.base_dtype  # a reference may have no value yet
        and graph.is_fetchable(op)
    ]


class _Reader:
    def __init__(self, runs: Sequence[Mapping[str, Array]], fed: set[str]) -> None:
        self._runs, self._fed = runs, fed
        self._read: dict[int, Traits] = {}  # by the array's id, since an Identity shares one

    def facts(self, op: Any) -> Facts:
        definition = op.op_def
        taken = {a.name: own for a, own in by_argument(op, definition.input_arg, op.inputs)}
        made = {a.name: own for a, own in by_argument(op, definition.output_arg, op.outputs)}
        inputs = {name: self._of_all(tensors) for name, tensors in taken.items()}
        outputs = {name: self._of_all(tensors) for name, tensors in made.items()}
        links = {f"{name}.from": list(map(_source, own)) for name, own in taken.items()}
        links |= {f"{name}.into": list(_readers(own)) for name, own in made.items()}
        typed = (
            [a.name for a in arguments if a.type_attr == attr or a.type_list_attr == attr]
            for arguments in (definition.input_arg, definition.output_arg)
            for attr in _MAIN_TYPES
        )
        data = next(filter(None, typed), list(inputs or outputs)[:1])
        attrs = _attrs(op.node_def) | dict(_function_attrs(op))
        return Facts(op.type, op.name, attrs, inputs, outputs, data, links=links)

    def _of_all(self, tensors: Sequence[Any]) -> Traits:
        traits = joined(found for tensor in tensors for found in self._traits(tensor))
        if len(tensors) > 1:
            traits["port"].append(",".join(str(tensor.value_index) for tensor in tensors))
        return traits

    def _traits(self, tensor: Any) -> Iterator[Traits]:
        shape = tensor.shape
        yield {
            "dtype": [tensor.dtype.base_dtype.name],
            "const": [spell(tensor.op.name not in self._fed)],
            "dynamic": [spell(not shape.is_fully_defined())],
            "open": [str(axis) for axis, size in enumerate(shape.dims or ()) if size.value is None],
            "unranked": [spell(shape.rank is None)],
            "used": [spell(bool(tensor.consumers()))],
            "port": [str(tensor.value_index)],
            "rank": [] if shape.rank is None else [str(shape.rank)],
        }
        for array in (run[tensor.name] for run in self._runs if tensor.name in run):
            if id(array) not in self._read:
                self._read[id(array)] = traits_of(array)
            yield self._read[id(array)]


def by_argument(op: Any, arguments: Any, tensors: Any) -> Iterator[tuple[Any, list[Any]]]:
    left = list(tensors)
    for argument in arguments:
        count = op.get_attr(argument.number_attr) if argument.number_attr else 1
        count = len(op.get_attr(argument.type_list_attr)) if argument.type_list_attr else count
        yield argument, left[:count]
        left = left[count:]


def plain_attribute(value: Any) -> Any:
    """As an op's own code is given it: a type by its name, and bytes as text."""
    if isinstance(value, tf.DType):
        return value.name
    return value.decode(errors="replace") if isinstance(value, bytes) else value


def _source(tensor: Any) -> str:
    while tensor.op.type == "Identity":
        tensor = tensor.op.inputs[0]
    return str(tensor.op.name)


def _readers(tensors: Iterable[Any]) -> Iterator[str]:
    """Through any Identity, but for one that is an output of the graph."""
    for reader in (reader for tensor in tensors for reader in tensor.consumers()):
        passes_on = reader.type == "Identity" and reader.outputs[0].consumers()
        yield from _readers(reader.outputs) if passes_on else [reader.name]


def _fed_nodes(operations: Sequence[Any]) -> set[str]:
    """The nodes that depend on a placeholder or on state. A graph lists a node after its inputs."""
    fed: set[str] = set()
    for op in operations:
        is_source = op.type == "Placeholder" or (not op.inputs and op.op_def.is_stateful)
        if is_source or any(tensor.op.name in fed for tensor in op.inputs):
            fed.add(op.name)
    return fed


def _function_attrs(op: Any) -> Iterator[tuple[str, list[str]]]:
    """The ops of each body or branch, and `moves_input` if it hands one back in another place."""
    for name, attr in op.node_def.attr.items():
        if attr.HasField("func") and (function := op.graph._get_function(attr.func.name)):
            definition = function.cached_definition
            copies = {n.name: n.input[0] for n in definition.node_def if n.op == "Identity"}
            arguments = [argument.name for argument in definition.signature.input_arg]
            words = {node.op for node in definition.node_def}
            for place, output in enumerate(definition.signature.output_arg):
                source = definition.ret[output.name]
                while source.partition(":")[0] in copies:
                    source = copies[source.partition(":")[0]]
                if source in arguments and arguments.index(source) != place:
                    words.add("moves_input")
            yield name, sorted(words)


def _inner_facts(node: Any) -> Facts:
    """Inside a function only the op, its attributes and its type are known."""
    attrs = _attrs(node)
    main = {"dtype": next((attrs[name] for name in _MAIN_TYPES if name in attrs), [])}
    return Facts(node.op, node.name, attrs, outputs={"output": main}, data=["output"])


def _attrs(node: Any) -> Traits:
    """A list has each of its elements as a value, and also all of them, as in `1,2,2,1`."""

    def word(kind: str, value: Any) -> str:
        if kind == "type":
            return str(tf.as_dtype(value).name)
        return spell(value.decode(errors="replace") if kind == "s" else value)

    found, plain = {}, ("s", "i", "f", "b", "type")
    for name, attr in sorted(node.attr.items()):
        if (kind := attr.WhichOneof("value")) in plain:
            found[name] = [word(kind, getattr(attr, kind))]
        elif kind == "list":
            words = [word(each, value) for each in plain for value in getattr(attr.list, each)]
            found[name] = list(dict.fromkeys([*words, ",".join(words) or "none"]))
    return found

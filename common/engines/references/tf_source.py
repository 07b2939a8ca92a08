"""Writes a GraphDef out as the tf.raw_ops calls that build it, for the script in a bug report."""

import builtins
import functools
import graphlib
import inspect
import keyword
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from typing import Any

import numpy as np
import tensorflow as tf
from tensorflow.python.framework import op_def_registry

from common.core.reference import Source
from common.core.tensors import as_tensor
from common.engines.references.tf_layout import needs_rewriting
from common.known.literal import TooLongError, array_source, values_source

MAX_NODES = 150
MAX_INLINE = 50  # letters of a constant that is written where it is used
_PLUMBING = ("Const", "Placeholder", "Identity", "NoOp")
# The rest of the script needs these names.
_IMPORTED = ("np", "tf", "ov", "os", "tempfile", "faulthandler", "opset", "convert_model")
_RESERVED = {*keyword.kwlist, *dir(builtins), *_IMPORTED}


def source_of(graph: bytes, tensors: Iterable[str]) -> Source:
    """Only the nodes of these tensors keep their names, to be fed and fetched by."""
    graph_def = tf.compat.v1.GraphDef.FromString(graph)
    functions = {f.signature.name: f for f in graph_def.library.function}
    everyone = [*graph_def.node, *(node for f in functions.values() for node in f.node_def)]
    nodes = [node for node in everyone if op_def_registry.get(node.op)]
    lines: list[str] = []
    if len(nodes) == len(everyone) <= MAX_NODES:
        script = _Script(functions)
        try:
            body = _Block(script, graph_def.node, {name.partition(":")[0] for name in tensors})
            written = list(body.lines())
            lines = [*script.definitions, *written]
        except Exception:  # too long, or too odd: either way no reason to fail the case
            lines = []
    working = [node for node in graph_def.node if node.op not in _PLUMBING][:MAX_NODES]
    settings = (text for node in working if _definition(node) for text in _settings(node))
    return Source(
        lines=lines,
        ops=[node.op for node in working],
        settings=list(dict.fromkeys(settings)),
        shapes=_loosest([node for node in graph_def.node if node.op == "Placeholder"]),
        stripped=any(a.name not in n.attr for n in nodes for a in _definition(n).attr),
        runnable=not any(map(needs_rewriting, nodes)),
    )


class _Script:
    """What a graph and its functions share."""

    def __init__(self, functions: dict[str, Any]) -> None:
        self.definitions: list[str] = []
        self._functions = functions
        self._defined: dict[str, str] = {}
        self.taken = set(_RESERVED)

    def function(self, name: str, role: str) -> str:
        """Defines it on first use, after those that it calls."""
        if name not in self._functions:
            raise NotImplementedError(name)
        if name not in self._defined:
            self._defined[name] = _identifier(f"{role}_function", self.taken)
            self.definitions += list(self._define(self._defined[name], self._functions[name]))
        return f"{self._defined[name]}.get_concrete_function()"

    def _define(self, name: str, function: Any) -> Iterator[str]:
        arguments, returned = function.signature.input_arg, function.signature.output_arg
        results = [function.ret[output.name] for output in returned]
        # tf.function puts an Identity after each result again, and a NoOp before those.
        read = {source.partition(":")[0] for node in function.node_def for source in node.input}
        last = {n.name: n for n in function.node_def if n.op == "Identity" and n.name not in read}
        results = [last[r].input[0] if (r := _node(each)) in last else each for each in results]
        nodes = [n for n in function.node_def if n.name not in last and n.op != "NoOp"]
        body = _Block(self, nodes, (), [argument.name for argument in arguments], results)
        specs = [
            f"tf.TensorSpec({_argument_shape(function, place)}, {_dtype(argument.type)})"
            for place, argument in enumerate(arguments)
        ]
        yield f"@tf.function(input_signature=[{', '.join(specs)}], autograph=False)"
        yield f"def {name}({', '.join(body.tensor(argument.name) for argument in arguments)}):"
        yield from (f"    {line}" for line in body.lines())
        yield f"    return {', '.join(map(body.tensor, results))}".rstrip()
        yield ""


class _Block:
    """The nodes of the graph, or of one function."""

    def __init__(
        self, script: _Script, nodes: Iterable[Any], named: Collection[str],
        arguments: Iterable[str] = (), results: Iterable[str] = (),
    ) -> None:  # fmt: skip
        self._script, self._named = script, named
        self._nodes = {node.name: node for node in nodes}
        self._taken = set(_RESERVED)
        self._written = {name: _identifier(name, self._taken) for name in arguments}
        sources = [source for node in self._nodes.values() for source in node.input]
        self._readers = Counter(map(_node, [*sources, *results]))

    def lines(self) -> Iterator[str]:
        closing = []
        for node in self._in_order():
            inputs = [source for source in node.input if not source.startswith("^")]
            # A loop of TensorFlow 1 is a cycle, which is closed once both of its ends exist.
            if back := [source for source in inputs if self._goes_back(source)]:
                closing += [(node.name, inputs.index(source), source) for source in back]
                inputs = [inputs[0] if source in back else source for source in inputs]
            after = [_node(s) for s in node.input if s[0] == "^" and _node(s) in self._written]
            call = self._call(node, inputs)
            once = self._readers[node.name] == 1 and node.name not in self._named
            if node.op == "Const" and once and not after and len(call) <= MAX_INLINE:
                self._written[node.name] = call
                continue
            if self._readers[node.name]:
                self._written[node.name] = _identifier(node.name, self._taken)
                call = f"{self._written[node.name]} = {call}"
            if after:
                yield f"with tf.control_dependencies([{', '.join(map(self.tensor, after))}]):"
            yield "    " * bool(after) + call
        for merge, place, source in closing:
            yield f"{self.tensor(merge)}.op._update_input({place}, {self.tensor(source)})"

    def tensor(self, source: str) -> str:
        """A graph says `node:2`, and a function `node:argument:0`."""
        name, *port = source.split(":")
        written = self._written[name]
        if name not in self._nodes:
            return written
        node, place = self._nodes[name], int(port[-1]) if port else 0
        outputs = _definition(node).output_arg
        for number, argument in enumerate(outputs):
            length = _length(node, argument)
            count = 1 if length is None else length
            if argument.name == port[0] if len(port) == 2 else place < count:
                written += f"[{number}]" if len(outputs) > 1 else ""
                return written if length is None else f"{written}[{place}]"
            place -= 0 if len(port) == 2 else count
        return written

    def _in_order(self) -> Iterator[Any]:
        """The graph's own order, where that has each node after its inputs."""
        needs = {
            name: {_node(s) for s in node.input if not self._goes_back(s)} & self._nodes.keys()
            for name, node in self._nodes.items()
        }
        places = {name: place for place, name in enumerate(needs)}
        sound = all(places[source] < places[name] for name in needs for source in needs[name])
        order = needs if sound else graphlib.TopologicalSorter(needs).static_order()
        return (self._nodes[name] for name in order)

    def _goes_back(self, source: str) -> bool:
        node = self._nodes.get(_node(source))
        return node is not None and node.op.endswith("NextIteration")

    def _call(self, node: Any, inputs: list[str]) -> str:
        given = list(map(self.tensor, inputs))
        # TensorFlow names a node after its op, and that must not take a name which is needed.
        clashes = any(re.fullmatch(rf"{node.op}(_\d+)?", name, re.I) for name in self._named)
        name = [f"name={node.name!r}"] if node.name in self._named or clashes else []
        if node.op == "Const":
            tensor = node.attr["value"].tensor
            if short := _short_list(tensor):
                return f"tf.compat.v1.constant({', '.join([short, *name])})"
            return f"tf.constant({', '.join([_constant(tensor), *name])})"
        if node.op == "Identity":
            return f"tf.identity({', '.join(given + name)})"
        if node.op == "Placeholder":
            shape = _shape(node.attr["shape"].shape) if "shape" in node.attr else "None"
            dtype = _dtype(node.attr["dtype"].type)
            return f"tf.compat.v1.placeholder({', '.join([dtype, shape, *name])})"
        keywords, words = python_names(node.op), []
        for argument in _definition(node).input_arg:
            length = _length(node, argument)
            value = given[0] if length is None else f"[{', '.join(given[:length])}]"
            words.append(f"{keywords[argument.name]}={value}")
            given = given[1 if length is None else length :]
        for attr in _chosen(node):
            words.append(f"{keywords[attr.name]}={self._attr(attr, node.attr[attr.name])}")
        return f"tf.raw_ops.{node.op}({', '.join(words + name)})"

    def _attr(self, attr: Any, value: Any) -> str:
        if attr.type == "func":
            return self._script.function(value.func.name, attr.name)
        if attr.type == "list(func)":
            return (
                f"[{', '.join(self._script.function(f.name, 'branch') for f in value.list.func)}]"
            )
        if attr.type == "shape" and value.shape.unknown_rank:
            return "tf.TensorShape(None)"  # a bare None would leave the attribute out
        return _value(attr.type, value)


def _settings(node: Any) -> Iterator[str]:
    """The plain attributes that differ from their defaults, as a report's title gives them."""
    for attr in _chosen(node):
        if re.fullmatch(r"(list\()?(string|int|float|bool|type)\)?", attr.type):
            yield f"{attr.name}={_value(attr.type, node.attr[attr.name])}"


def _loosest(placeholders: list[Any]) -> str:
    if any("shape" not in n.attr or n.attr["shape"].shape.unknown_rank for n in placeholders):
        return "unranked"
    sizes = (dim.size for node in placeholders for dim in node.attr["shape"].shape.dim)
    return "dynamic" if any(size < 0 for size in sizes) else "static"


def _chosen(node: Any) -> list[Any]:
    """The attributes that a call must give: neither at their default nor told by the inputs."""
    return [
        attr
        for attr in _free(node.op)
        if attr.name in node.attr
        and not (attr.HasField("default_value") and attr.default_value == node.attr[attr.name])
    ]


@functools.cache
def _free(op: str) -> list[Any]:
    definition = op_def_registry.get(op)
    told = {n for a in definition.input_arg for n in (a.type_attr, a.number_attr, a.type_list_attr)}
    free = [attr for attr in definition.attr if attr.name not in told]
    return sorted(free, key=lambda attr: attr.HasField("default_value"))


@functools.cache
def python_names(op: str) -> dict[str, str]:
    """Python renames a few arguments, as `reduction_indices` to `axis`, and keeps their order."""
    if not hasattr(tf.raw_ops, op):
        raise NotImplementedError(op)
    ours = [each.name for each in (*op_def_registry.get(op).input_arg, *_free(op))]
    theirs = list(inspect.signature(getattr(tf.raw_ops, op)).parameters)
    renamed = iter([name for name in theirs if name not in ours])
    return {name: name if name in theirs else next(renamed) for name in ours}


def _length(node: Any, argument: Any) -> int | None:
    """How many tensors an argument has, if it is a list."""
    name = argument.number_attr or argument.type_list_attr
    if not name:
        return None
    default = next(attr.default_value for attr in _definition(node).attr if attr.name == name)
    value = node.attr[name] if name in node.attr else default  # noqa: SIM401 (get() would add it)
    return int(value.i) if argument.number_attr else len(value.list.type)


def _value(kind: str, value: Any) -> str:
    writers: dict[str, tuple[str, Any]] = {
        "string": ("s", lambda text: repr(text.decode() if text.isascii() else text)),
        "int": ("i", repr),
        "float": ("f", lambda number: values_source(np.array(number, np.float32))),
        "bool": ("b", repr),
        "type": ("type", _dtype),
        "shape": ("shape", _shape),
        "tensor": ("tensor", lambda tensor: f"tf.make_tensor_proto({_constant(tensor)})"),
    }
    field, write = writers[kind.removeprefix("list(").removesuffix(")")]
    if kind.startswith("list("):
        return f"[{', '.join(map(write, getattr(value.list, field)))}]"
    return str(write(getattr(value, field)))


def _constant(tensor: Any) -> str:
    dtype = tf.as_dtype(tensor.dtype)
    if not dtype.is_numpy_compatible or tensor.ByteSize() > 1 << 20:
        raise TooLongError
    array = as_tensor(tf.make_ndarray(tensor))
    if dtype in (tf.int32, tf.float32, tf.bool, tf.string) and 0 < array.size <= 16:
        return values_source(array)  # which tf.constant gives that same type
    return array_source(array) + (f", {_dtype(tensor.dtype)}" if dtype.is_quantized else "")


def _short_list(tensor: Any) -> str | None:
    """A constant may list fewer values than it holds, and OpenVINO reads it in another way then."""
    dtype, shape = tf.as_dtype(tensor.dtype), tf.TensorShape(tensor.tensor_shape)
    numbers = sum(len(held) for field, held in tensor.ListFields() if field.name.endswith("_val"))
    listed = numbers // (2 if dtype.is_complex else 1)
    if tensor.tensor_content or listed >= shape.num_elements() or not dtype.is_numpy_compatible:
        return None
    values = array_source(as_tensor(tf.make_ndarray(tensor)).ravel()[:listed])
    return f"{values}, {_dtype(tensor.dtype)}, shape={shape.as_list()}"


def _argument_shape(function: Any, place: int) -> str:
    shapes = function.arg_attr[place].attr["_output_shapes"].list.shape
    return _shape(shapes[0]) if shapes else "None"


def _shape(shape: Any) -> str:
    return str(None if shape.unknown_rank else [d.size if d.size >= 0 else None for d in shape.dim])


def _dtype(enum: int) -> str:
    return f"tf.{tf.as_dtype(enum).base_dtype.name}"


def _definition(node: Any) -> Any:
    return op_def_registry.get(node.op)


def _node(source: str) -> str:
    return source.lstrip("^").partition(":")[0]


def _identifier(name: str, taken: set[str]) -> str:
    """The last part of a node's name in snake case, made safe and unique."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name.rpartition("/")[2])
    stem = re.sub(r"[^a-z0-9]+", "_", words.lower()).strip("_")[:30]
    stem = stem if stem[:1].isalpha() else f"node_{stem}"
    numbered = (f"{stem}_{number}" for number in range(2, len(taken) + 3))
    found = next(each for each in (stem, f"{stem}_", *numbered) if each not in taken)
    taken.add(found)
    return found

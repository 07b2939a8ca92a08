"""In TensorFlow's worker: a graph as the files of a package for patterns/."""

import json
import textwrap
from collections.abc import Iterator, Mapping
from typing import Any

import tensorflow as tf

from common.core.case import Case
from common.core.reference import SCOPE
from common.engines.references.tf_source import python_names
from common.explore import snippet

CASES = """\
import numpy as np

from common.core.case import Case, tiers
from common.core.tolerance import Rounding

FOUND = [
{case}]
CASES = tiers(precommit=FOUND, nightly=[])
"""


def package(graph: Any, outputs: list[str], case: Case) -> dict[str, str]:
    """A pattern may import no op's builder, so its own spells out the nodes."""
    nodes = [op for op in graph.get_operations() if op.name.startswith(f"{SCOPE}/")]
    operands = list(case.arrays(0))
    names = {f"{name}:0": name for name in operands}
    lines = []
    for number, op in enumerate(nodes, 1):
        own = [f"t{number}" + f"_{n}" * (len(op.outputs) > 1) for n in range(len(op.outputs))]
        listed = len(own) > 1 or any(map(_is_list, op.op_def.output_arg))
        lines.append(f"{'[' * listed}{', '.join(own)}{']' * listed} = {_call(op, names)}")
        names |= {tensor.name: name for tensor, name in zip(op.outputs, own, strict=True)}
    results = (graph.get_tensor_by_name(name).op for name in outputs)
    pairs = (f'"{op.name}": {names[op.inputs[0].name]}' for op in results)
    lines.append(f"return {{{', '.join(pairs)}}}")
    parameters = ", ".join(f"{name}: tf.Tensor" for name in operands)
    return {
        "BUILD.toml": f"ops = {json.dumps(sorted({op.type for op in nodes} - {'Const'}))}\n",
        "builder.py": "import tensorflow as tf\n\n\n"
        f"def build({parameters}) -> dict[str, tf.Tensor]:\n"
        + "".join(f"    {line}\n" for line in lines),
        "cases.py": CASES.format(case=textwrap.indent(snippet.source(case, rounds=True), "    ")),
    }


def _call(op: Any, names: Mapping[str, str]) -> str:
    if op.type == "Const":
        value = tf.make_ndarray(op.get_attr("value"))
        return f"tf.constant({snippet.literal(value)}, {op.outputs[0].dtype!r}, {value.shape})"
    parameters = python_names(op.type)
    arguments = [*_inputs(op, parameters, names)]
    for attr in op.op_def.attr:
        if attr.name in parameters and op.node_def.attr[attr.name] != attr.default_value:
            arguments.append(f"{parameters[attr.name]}={_attribute(op.get_attr(attr.name))}")
    return f"tf.raw_ops.{op.type}({', '.join(arguments)})"


def _inputs(op: Any, parameters: Mapping[str, str], names: Mapping[str, str]) -> Iterator[str]:
    left = [names[tensor.name] for tensor in op.inputs]
    for argument in op.op_def.input_arg:
        parameter = parameters[argument.name]
        count = op.get_attr(argument.number_attr) if argument.number_attr else 1
        count = len(op.get_attr(argument.type_list_attr)) if argument.type_list_attr else count
        taken, left = ", ".join(left[:count]), left[count:]
        yield f"{parameter}=[{taken}]" if _is_list(argument) else f"{parameter}={taken}"


def _is_list(argument: Any) -> bool:
    return bool(argument.number_attr or argument.type_list_attr)


def _attribute(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_attribute, value))}]"
    if hasattr(value, "unknown_rank"):
        shape = tf.TensorShape(value)
        return repr(None if shape.rank is None else shape.as_list())
    if isinstance(value, float) and value - value != 0:
        return f'float("{value}")'
    return repr(value.decode() if isinstance(value, bytes) else value)

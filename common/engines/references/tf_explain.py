"""Facts and predictions for a graph that is no package's case: a model's piece, or a random one."""

import contextlib
import functools
import inspect
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec
import tensorflow as tf

from common.core import layout
from common.core.case import Case
from common.core.errors import BuildError
from common.core.facts import Facts
from common.core.loading import optional_name
from common.core.prediction import Prediction
from common.core.reference import Reference
from common.core.tensors import Arrays, as_tensor
from common.core.tolerance import Rounding
from common.engines.references import tf_predict
from common.engines.references.tf_case import DrawnCase
from common.engines.references.tf_facts import by_argument, graph_facts, plain_attribute
from common.engines.references.tf_graph import run_graph
from common.judge import checks
from common.targets.workspace import covered_ops, find_ops_folder

# These leave the values and their order as they are.
_ONLY_PASS_ON = ("Const", "Placeholder", "Identity", "Complex", "Real", "Imag", "ExpandDims")


def explained(reference: Reference, graph: Any, values: Arrays) -> Reference:
    """With all that known failures are matched against. `values` holds the graph's tensors."""
    facts = graph_facts(graph, values, stripped=False, extension=False)
    predictions: list[tuple[str, Prediction]] = []
    if not any(op.op_def.is_stateful for op in graph.get_operations()):
        drawn = _as_a_case(reference, graph, facts)
        with contextlib.suppress(BuildError):  # it cannot be built again, as a loop cannot
            predictions += tf_predict.shared(drawn, reference.expected, facts)
        with contextlib.suppress(BuildError):  # the function wants what only its builder has
            predictions += _of_its_package(reference, graph).items()
    names = sorted({name for name, _ in predictions})
    manifest = msgspec.structs.replace(reference.manifest, facts=facts, predicted=names)
    keyed = tf_predict.keyed(predictions, reference.expected)
    return replace(reference, manifest=manifest, predictions=keyed)


def _as_a_case(reference: Reference, graph: Any, facts: list[Facts]) -> DrawnCase:
    """Its builder makes the same nodes again, from operands that may be of other types."""
    operations = graph.get_operations()
    constants = (op for op in operations if op.type == "Const")
    given = {op.outputs[0].name: tf.make_ndarray(op.get_attr("value")) for op in constants}
    given |= reference.inputs
    sources = (node.links.get(f"{name}.from", ()) for node in facts for name in node.data)
    data = {name for names in sources for name in names}
    ordered = sorted(given, key=lambda tensor: tensor.removesuffix(":0") not in data)  # data first
    tensors = {f"operand_{number}": tensor for number, tensor in enumerate(ordered)}

    def build(**operands: Any) -> dict[str, Any]:
        made = {tensors[name]: operand for name, operand in operands.items()}
        for op in (op for op in operations if op.inputs and op.outputs):
            inputs, attrs = [made[tensor.name] for tensor in op.inputs], dict(op.node_def.attr)
            for argument, own in by_argument(op, op.op_def.input_arg, inputs):
                if argument.type_attr and own:
                    dtype = own[0].dtype.as_datatype_enum
                    attrs[argument.type_attr] = tf.compat.v1.AttrValue(type=dtype)
            again = tf.compat.v1.get_default_graph().create_op(op.type, inputs, attrs=attrs)
            made |= {old.name: new for old, new in zip(op.outputs, again.outputs, strict=True)}
        return {name.removesuffix(":0"): made[name] for name in reference.expected}

    const = tuple(name for name, tensor in tensors.items() if tensor not in reference.inputs)
    operands = {name: as_tensor(given[tensor]) for name, tensor in tensors.items()}
    return DrawnCase(Path(), Case("", {}, const=const, rounding=Rounding()), [operands], build)


def _of_its_package(reference: Reference, graph: Any) -> dict[str, Prediction]:
    """For a lone op. A parameter that TensorFlow calls otherwise takes the next input left over."""
    op, *others = [op for op in graph.get_operations() if op.type not in _ONLY_PASS_ON] or [None]
    folder = _packages().get(op.type) if op and not others else None
    function = folder and optional_name(folder, "checks", "predictions")
    if not (op and folder and function) or len(op.inputs) != len(op.op_def.input_arg):
        return {}
    values = run_graph(graph, reference.inputs, [tensor.name for tensor in op.inputs])
    inputs = {a.name: values[t.name] for a, t in zip(op.op_def.input_arg, op.inputs, strict=True)}
    attrs = {attr.name: plain_attribute(op.get_attr(attr.name)) for attr in op.op_def.attr} | {
        "op": op.type
    }
    parameters = inspect.signature(function).parameters
    unnamed = (name for name in parameters if name not in inputs and name not in attrs)
    left_over = [array for name, array in inputs.items() if name not in parameters]
    inputs |= dict(zip(unnamed, left_over, strict=False))

    def for_each_output(arrays: Arrays) -> list[Arrays]:  # the builder's names mean nothing here
        numbers = (array for array in arrays.values() if array.dtype.kind != "S")
        return [dict.fromkeys(reference.expected, array) for array in numbers]

    return {
        name: Prediction(
            [each for form in own.forms for each in for_each_output(form)],
            *for_each_output(own.slack)[:1],
        )
        for name, own in checks.predictions(folder, [inputs], attrs).items()
    }


@functools.cache
def _packages() -> dict[str, Path]:
    homes = layout.with_shipped(find_ops_folder())
    return {op: home / names[0] for home in homes for op, names in covered_ops(home).items()}

"""Calls a repair on one node's operands, in a graph of its own."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import tensorflow as tf

from common.core.loading import blaming, load_name
from common.engines.references.tf_facts import by_argument, plain_attribute
from common.graph import tf_nodes
from common.known.repairs import FILE_NAME
from common.repairs.edits import Replace
from common.repairs.parts import Unfit

Results = list[Any]  # a tensor for each of the node's outputs, or None for one that is not made


def repaired(
    op: Any, operands: Sequence[Any], repairs: Sequence[Replace], used: Sequence[bool]
) -> tuple[Results, list[Replace]]:
    """Also returns the repairs that applied. `original()` in one of them runs the next."""
    applied: list[Replace] = []
    read = {
        argument.name
        for argument, flags in by_argument(op, op.op_def.output_arg, used)
        if any(flags)
    }

    def build(given: Mapping[str, Any], depth: int) -> Results:
        if depth == len(repairs):
            return _as_list(getattr(tf.raw_ops, given["op"])(**_for_raw_op(given)))

        def original(**changes: Any) -> Any:
            results = build({**given, **changes}, depth + 1)
            return results[0] if len(results) == 1 else results

        results = _call(repairs[depth], {**given, "original": original, "used": read})
        if results is None:
            return build(given, depth + 1)
        applied.append(repairs[depth])
        return results

    results = build(_arguments(op, operands), 0)
    results += [None] * (len(used) - len(results))
    lacking = any(wanted and x is None for wanted, x in zip(used, results, strict=True))
    return results, [] if lacking else applied


def _arguments(op: Any, operands: Sequence[Any]) -> dict[str, Any]:
    """By the names that the op's definition gives them."""
    given = {attr.name: plain_attribute(op.get_attr(attr.name)) for attr in op.op_def.attr}
    for argument, own in by_argument(op, op.op_def.input_arg, operands):
        given[argument.name] = own if argument.number_attr or argument.type_list_attr else own[0]
    return given | {"op": op.type}


def _for_raw_op(given: Mapping[str, Any]) -> dict[str, Any]:
    """Without the attributes that TensorFlow works out from the operands."""
    parameters = inspect.signature(getattr(tf.raw_ops, given["op"])).parameters
    inputs = [argument.name for argument in tf_nodes.definition(given["op"]).input_arg]
    renamed = zip(
        (name for name in parameters if name not in given),
        (name for name in inputs if name not in parameters),
        strict=False,
    )
    given = {**given, **{new: given[old] for new, old in renamed}}  # as `axis` is in a reduction
    return {name: given[name] for name in parameters if name in given}


def _call(repair: Replace, given: Mapping[str, Any]) -> Results | None:
    """None if it does not fit. A parameter that this version of the op lacks has a default."""
    folder = Path(repair.folder)
    function: Callable[..., Any] = load_name(folder, Path(FILE_NAME).stem, repair.function)
    parameters = inspect.signature(function).parameters
    if any(each.default is each.empty for name, each in parameters.items() if name not in given):
        return None  # it is for another of the package's ops
    with blaming(folder / FILE_NAME):
        try:
            return _as_list(function(**{name: given[name] for name in parameters if name in given}))
        except Unfit:
            return None


def _as_list(results: Any) -> Results:
    return list(tf.nest.flatten(results))

"""Runs a graph as another right engine might: with every rounding a little different.

How far the outputs then move is the model's own sensitivity. Only what rounds is disturbed, so a
tie in the inputs stays a tie. The noise is a hash of the value, so equal values stay equal.
"""

import functools
from collections.abc import Callable, Collection, Sequence
from typing import Any

import numpy as np
import tensorflow as tf

from common.core.arithmetic import Arithmetic
from common.core.tensors import Arrays
from common.graph import tf_nodes, tf_regions
from common.graph.roundings import RESIZES, Kind, of_operand, of_result
from common.graph.tf_flat import Flat, fetch
from common.judge import bounds

_COMPUTED_AS = {"float32": "f32", "float64": "f32", "float16": "f16", "bfloat16": "bf16"}
NOISE = {dtype: bounds.NOISE[computed] for dtype, computed in _COMPUTED_AS.items()}

_EXACT_UP_TO = {"float16": 2.0**7, "bfloat16": 2.0**4}  # beyond, rounding alone makes quarters
_HELD_IN = {"f16": ("float16", 2.0**-14), "bf16": ("bfloat16", 0.0)}
_KEY = "layercheck_key"


def shaker(flat: Flat, used: Arithmetic) -> Callable[[Arrays, int], Arrays]:
    """Returns a function from inputs, and the number of the run, to outputs."""
    functions = {name: tf_nodes.copy(function) for name, function in flat.functions.items()}
    for function in list(functions.values()):
        parameters = {parameter.name: parameter.type for parameter in function.signature.input_arg}
        body = [tf_nodes.copy(node) for node in tf_nodes.in_order(function.node_def)]
        added, returned = _disturb(body, parameters, (), functions, used)
        del function.node_def[:]
        function.node_def.extend(body + added)
        for name, tensor in list(function.ret.items()):
            function.ret[name] = returned(tensor)
    nodes = [tf_nodes.copy(node) for node in flat.graph.node]
    added, returned = _disturb(nodes, None, flat.weights, functions, used)
    outputs = {name: returned(tensor) for name, tensor in flat.outputs.items()}
    session = tf_nodes.start(tf_nodes.assemble(nodes + added, functions, flat.graph.versions))
    with session.graph.as_default():
        key = tf.compat.v1.placeholder(tf.int32, [])
        rekey = tf.raw_ops.AssignVariableOp(resource=_key(), value=key)

    def run(inputs: Arrays, number: int) -> Arrays:
        session.run(rekey, {key: np.random.default_rng(number).integers(2**28, 2**31) | 1})
        return fetch(session, outputs, flat.feeds(inputs))

    return run


def _disturb(
    nodes: Sequence[Any],
    parameters: dict[str, int] | None,
    weights: Collection[str],
    functions: tf_nodes.Functions,
    used: Arithmetic,
) -> tuple[list[Any], Callable[[str], str]]:
    """Rewires the nodes. Returns those to add, and a function that rewires an output."""
    nested, fixed = parameters is not None, tf_regions.fixed(nodes, weights)
    dtypes, kinds = dict(parameters or {}), dict[str, Kind | None]()
    images: dict[str, str] = {}  # what each resized one was made from
    for node in nodes:
        results = tf_nodes.results(node, functions, nested)
        dtypes |= results
        narrows = node.op == "Cast" and tf.as_dtype(node.attr["DstT"].type).size < 4
        kinds |= dict.fromkeys(results, of_result(node.op, narrows, node.name in fixed, used))
        images |= dict.fromkeys(results, node.input[0]) if RESIZES.fullmatch(node.op) else {}
    added: list[Any] = []

    @functools.cache
    def disturbed(tensor: str, kind: Kind | None) -> str:
        dtype = tf.as_dtype(dtypes[tensor]).name
        if kind is None or dtype not in NOISE:
            return tensor
        operands = [tensor, images[tensor]] if kind == "resize" else [tensor]
        function = _jitter(kind, *(tf.as_dtype(dtypes[each]).name for each in operands))
        functions[function.signature.name] = function
        added.append(tf_nodes.make(function.signature.name, f"layercheck_{len(added)}", operands))
        return next(iter(tf_nodes.results(added[-1], functions, nested)))

    for node in nodes:
        for index, tensor in enumerate(tf_nodes.operands(node)):
            # Cancellation that only float64 survives is a finding, and must not widen the bound.
            exact = tf_nodes.owner(tensor) in fixed or dtypes[tensor] == tf.float64
            kind = kinds.get(tensor) or (None if exact else of_operand(node.op))
            node.input[index] = disturbed(tensor, kind)
    return added, lambda tensor: disturbed(tensor, kinds.get(tensor))


def _largest(x: Any) -> Any:
    return tf.reduce_max(tf.where(tf.math.is_finite(x), tf.abs(x), 0.0))


def _key() -> Any:
    """A variable, because the functions inside loops can read one without being handed it."""
    return tf.raw_ops.VarHandleOp(dtype=tf.int32, shape=[], shared_name=_KEY)


@functools.cache
def _jitter(kind: Kind, dtype: str, *source_dtype: str) -> Any:
    def jitter(value: Any, *source: Any) -> Any:
        x = tf.cast(value, tf.float32)
        key = tf.raw_ops.ReadVariableOp(resource=_key(), dtype=tf.int32)
        noise = tf.cast(tf.bitcast(x, tf.int32) * key, tf.float32)  # even over ±2^31
        if kind in _HELD_IN:
            held, smallest = _HELD_IN[kind]
            size = max(NOISE[held], NOISE[dtype]) * tf.maximum(tf.abs(x), smallest)
            moved = x + noise * 2.0**-31 * tf.minimum(size, tf.abs(x) / 2)
            spared = tf.equal(tf.cast(tf.cast(x, held), tf.float32), x)
            moved = tf.where(spared | (tf.abs(x) > 1e30), x, moved)
        elif kind == "coarse":
            size = NOISE[dtype] * tf.maximum(tf.abs(x), 2 * tf.minimum(_largest(x), 1.0))
            moved = tf.sign(x) * tf.abs(x + noise * 2.0**-31 * size)  # the sign is never in doubt
            moved = tf.where(tf.math.is_finite(x), moved, x)
        elif kind == "resize":
            sides = tf.concat([tf.shape(x)[1:3], tf.shape(source[0])[1:3], [64]], 0)
            pixels = tf.cast(tf.reduce_max(sides), tf.float32)
            slip = pixels * 2.0**-23  # a coordinate's last place, which each engine rounds its way
            moved = x + noise * 2.0**-31 * _largest(x) * tf.maximum(NOISE[dtype], slip)
        else:
            moved = x * (1 + noise * (NOISE[dtype] * 2.0**-31))
        if kind == "sum":
            quarters = tf.minimum(4 * x, _EXACT_UP_TO.get(dtype, 2.0**24))
            exact = tf.reduce_all(tf.equal(tf.floor(4 * x), quarters))
            # A mask of the lowest float must not overflow.
            return tf.where(exact | ~tf.math.is_finite(moved), value, tf.cast(moved, dtype))
        return tf.cast(moved, dtype)

    specs = [tf.TensorSpec(None, each) for each in (dtype, *source_dtype)]
    traced = tf.function(jitter, autograph=False).get_concrete_function(*specs)
    return tf_nodes.copy(traced.function_def)

"""Runs a graph as another right engine might: with every rounding a little different.

How far the outputs then move is the model's own sensitivity. Only what rounds is disturbed, so a
tie in the inputs stays a tie. The noise is a hash of the value, so equal values stay equal.
"""

import functools
import re
from collections.abc import Callable, Collection, Sequence
from typing import Any, Literal

import numpy as np
import tensorflow as tf

from common.core.arithmetic import Arithmetic
from common.core.tensors import Arrays
from common.graph import tf_nodes, tf_regions
from common.graph.tf_flat import Flat, fetch
from common.judge import bounds

_COMPUTED_AS = {"float32": "f32", "float64": "f32", "float16": "f16", "bfloat16": "bf16"}
NOISE = {dtype: bounds.NOISE[computed] for dtype, computed in _COMPUTED_AS.items()}

# `sum` spares a tensor of whole numbers, halves and quarters, whose sums are exact.
# `f16` and `bf16` are for a value that OpenVINO holds in that type, and spare those that fit it.
# `coarse` is for functions whose fast forms are right to a rounding of 1, and not of the result.
# `resize` is for images, where the error lies in the coordinates and grows with the larger of
# the two images.
Kind = Literal["any", "sum", "f16", "bf16", "coarse", "resize"]

_MOVES_OR_PICKS = re.compile(
    r"Const|Placeholder.*|Identity.*|Snapshot|StopGradient|PreventGradient|EnsureShape|Bitcast"
    r"|CheckNumerics.*|Reshape|Squeeze|ExpandDims|Transpose|Concat.*|Pack|Unpack|Split.*|.*Slice"
    r"|Gather.*|Tile|BroadcastTo|.*Pad(V2)?|Reverse.*|Roll|Fill|.*Like|OneHot|Select.*|Empty"
    r"|(Space|Batch|Depth)To.*|Extract.*Patches|Matrix(Band|Diag|SetDiag).*|Diag.*|Dynamic.*"
    r"|ResizeNearestNeighbor|TensorScatter(Update|Max|Min)|SparseToDense|Ragged.*|Unique.*"
    r"|Max(imum)?|Min(imum)?|MaxPool.*|.*Segment(Max|Min)|Relu6?|ClipByValue|Abs|Neg|Sign|TopK.*"
    r"|Floor|Ceil|Round|Rint|.*NonMaxSuppression.*|FakeQuant.*|Cast|Real|Imag|LookupTable.*"
    r"|.*While|.*If|.*Case|.*Call|Switch|Merge|Enter|Exit|NextIteration|Tensor(List|Array).*"
)
_SUMS = re.compile(r"Add(V2|N)?|BiasAdd|Sub|Mul.*|Square.*|Range|(Floor|Truncate)Div")
# Given an exact operand, these owe a nearly exact result, however steep they are.
_FUNCTIONS = re.compile(
    r"A?([Ss]in|[Cc]os|[Tt]an)h?|Atan2|Exp(m1)?|Log(1p)?|Erfc?|Sqrt|Rsqrt|Pow|Sigmoid|Softplus"
    r"|Softsign|Elu|Selu|LeakyRelu|Reciprocal|Inv|RealDiv|(Floor|Truncate)?(Div|Mod)|DivNoNan"
    r"|ApproximateEqual"
)
_COARSE = re.compile(r"Softplus|Erfc?|Elu|Selu|Expm1|Log1p|LogSoftmax|(Floor|Truncate)?Mod")
_RESIZES = re.compile(r"Resize(Bilinear|Bicubic|Area)|CropAndResize")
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
        kinds |= dict.fromkeys(results, _of_result(node, node.name in fixed, used))
        images |= dict.fromkeys(results, node.input[0]) if _RESIZES.fullmatch(node.op) else {}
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
            kind = kinds.get(tensor) or (None if exact else _of_operand(node.op))
            node.input[index] = disturbed(tensor, kind)
    return added, lambda tensor: disturbed(tensor, kinds.get(tensor))


def _of_result(node: Any, fixed: bool, used: Arithmetic) -> Kind | None:
    narrows = node.op == "Cast" and tf.as_dtype(node.attr["DstT"].type).size < 4
    rounds = narrows or not _MOVES_OR_PICKS.fullmatch(node.op)
    halved = used.computed != "f32" or (fixed and used.compressed)
    if halved and (rounds or node.op in ("Const", "Placeholder")):
        return "bf16" if used.computed == "bf16" else "f16"
    if not rounds:
        return None
    if _RESIZES.fullmatch(node.op):
        return "resize"
    if _COARSE.fullmatch(node.op):
        return "coarse"
    return "sum" if fixed or narrows or _SUMS.fullmatch(node.op) else "any"


@functools.cache
def _of_operand(op: str) -> Kind | None:
    """An engine may regroup a sum, so its error goes by the terms and not by the result."""
    if _MOVES_OR_PICKS.fullmatch(op) or _FUNCTIONS.fullmatch(op):
        return None
    return "sum" if _SUMS.fullmatch(op) else "any"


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

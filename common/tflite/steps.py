"""The bound of a quantised file's outputs. docs/tflite.md has the method."""

import contextlib
from collections.abc import Sequence
from typing import Any

import numpy as np
from ai_edge_litert import schema_py_generated as schema

from common.core.errors import InexpressibleError
from common.core.tensors import Array, dtype_name
from common.tflite import file as stored
from common.tflite import in_floats, kernels
from common.tflite.facts import Values
from common.tflite.file import Operator, TfliteFile
from common.tflite.kernels import Kernels
from common.tflite.writer import Writer

TRIALS = 4  # each moves the inner tensors one way, and then the other
MOST_ALONE = 32  # tensors; the moves of more do not all cancel
HYBRID_LEVELS = 127  # on either side of zero, where a kernel quantises a float input itself
HAIR = 1 / 128  # of a step: far more than float32 loses, and too little to hide a wrong step

_COMPARISONS = ("EQUAL", "GREATER", "GREATER_EQUAL", "LESS", "LESS_EQUAL", "NOT_EQUAL")
# Between like scales, these give only numbers that they were given.
_ONLY_MOVE_VALUES = {
    "BATCH_TO_SPACE_ND", "BROADCAST_TO", "CONCATENATION", "DEPTH_TO_SPACE", "EXPAND_DIMS", "FILL",
    "GATHER", "GATHER_ND", "MAXIMUM", "MAX_POOL_2D", "MINIMUM", "MIRROR_PAD", "PACK", "PAD",
    "PADV2", "QUANTIZE", "REDUCE_MAX", "REDUCE_MIN", "RESHAPE", "RESIZE_NEAREST_NEIGHBOR",
    "REVERSE_V2", "SELECT", "SELECT_V2", "SLICE", "SPACE_TO_BATCH_ND", "SPACE_TO_DEPTH", "SPLIT",
    "SPLIT_V", "SQUEEZE", "STRIDED_SLICE", "TILE", "TOPK_V2", "TRANSPOSE", "UNPACK",
}  # fmt: skip
_WITH_WEIGHTS = (
    "BATCH_MATMUL", "CONV_2D", "DEPTHWISE_CONV_2D", "FULLY_CONNECTED", "TRANSPOSE_CONV",
)  # fmt: skip


def allowed_errors(content: bytes, values: Values) -> list[Array]:
    """For each output, how far each element may be from the reference kernels' answer.

    `values` holds the tensors of one run on those kernels. The bound is in the output's own units.
    """
    file = TfliteFile.read(content)
    inputs, outputs = (stored.listed(side) for side in (file.main.inputs, file.main.outputs))
    fed, answers = ([values[place] for place in side] for side in (inputs, outputs))
    steps = {x: n for op in file.operators() for x, n in _steps_of(op, file, values).items()}
    own = [steps.get(place, 0) + _float_error(file, values[place]) for place in outputs]
    moves = _moves(file, values, steps, fed, answers)
    bounds = [move + error for move, error in zip(moves, own, strict=True)]
    for which in (kernels.OPTIMISED, kernels.XNNPACK):
        with contextlib.suppress(InexpressibleError):
            bounds = _widened(bounds, answers, Kernels(content, which).run(fed))
    return bounds


def _steps_of(op: Operator, file: TfliteFile, values: Values) -> dict[int, Array]:
    """For each tensor that the operator may round, the steps that each element may be off by."""
    tensors = file.main.tensors
    if not values.keys() >= {*op.inputs, *op.outputs} - {stored.ABSENT}:
        return {}
    if op.builtin in _COMPARISONS and stored.is_quantised(tensors[op.inputs[0]]):
        return {op.outputs[0]: _nearly_tied(op, tensors, values)}
    made = rounded_by(op, tensors)
    if made and op.builtin == "QUANTIZE" and values[op.inputs[0]].dtype.kind == "f":
        in_steps = values[op.inputs[0]] / stored.scales_of(tensors[made[0]])[0]
        with np.errstate(invalid="ignore"):
            return {made[0]: np.asarray(np.abs(in_steps % 1 - 0.5) < HAIR, np.float64)}
    return {place: np.ones(values[place].shape) for place in made}


def rounded_by(op: Operator, tensors: Sequence[Any]) -> list[int]:
    made = [place for place in op.outputs if stored.is_quantised(tensors[place])]
    taken = [tensors[place] for place in op.inputs if place != stored.ABSENT]
    data = [tensor for tensor in taken if stored.dtype_of(tensor) not in ("int32", "int64", "bool")]
    scales = {tuple(stored.scales_of(x)) for x in (*data, *(tensors[place] for place in made))}
    return [] if op.builtin in _ONLY_MOVE_VALUES and len(scales) == 1 else made


def _nearly_tied(op: Operator, tensors: Sequence[Any], values: Values) -> Array:
    """Operands of unlike scales are compared after rescaling, so a near tie may go either way."""
    x, y = (in_floats.real_values(values[place], tensors[place]) for place in op.inputs)
    scales = {float(stored.scales_of(tensors[place])[0]) for place in op.inputs}
    return np.asarray((np.abs(x - y) < HAIR * max(scales)) & (len(scales) > 1), np.float64)


def _float_error(file: TfliteFile, answer: Array) -> float:
    """Whole numbers become floats with an error that goes by their range, not by their value."""
    if answer.dtype.kind != "f":
        return 0
    sources = (op.inputs[0] for op in file.operators() if op.builtin == "DEQUANTIZE")
    steps = [stored.scales_of(file.main.tensors[place]).max(initial=0) for place in sources]
    largest = np.abs(answer[np.isfinite(answer)]).max(initial=0)
    return float(HAIR * max([largest / 256, *steps]))


def _moves(
    file: TfliteFile, values: Values, steps: dict[int, Array], fed: list[Array],
    answers: list[Array],
) -> list[Array]:  # fmt: skip
    """How far each output moves when every inner element that was rounded is a step off."""
    read = {place for op in file.operators() for place in op.inputs}
    sizes = {x: n for x, n in steps.items() if x in read and n.any() and values[x].dtype != bool}
    hybrid = _hybrid_inputs(file)
    sizes |= {place: np.abs(values[place]).max(initial=0) / HYBRID_LEVELS for place in hybrid}
    moves = [np.zeros(answer.shape) for answer in answers]
    if not sizes:
        return moves
    writer, rng = Writer(file), np.random.default_rng(0)
    for place in sizes:
        _add_noise_input(writer, place, values[place])
    disturbed = Kernels(file.packed())
    # The moves of two tensors can cancel in every trial, so each is also moved alone.
    alone = [{place} for place in sizes] if 1 < len(sizes) <= MOST_ALONE else []
    for moved in [*[set(sizes)] * TRIALS, *alone]:
        noises = {
            place: size * (place in moved) * rng.choice([-1, 1], values[place].shape)
            for place, size in sizes.items()
        }
        for sign in (1, -1):
            added = [_as_noise(sign * noise, values[place]) for place, noise in noises.items()]
            with contextlib.suppress(InexpressibleError):  # as when a divisor is moved to zero
                moves = _widened(moves, answers, disturbed.run([*fed, *added]))
    # A sum of noise can cancel in every trial, so there the largest move serves for all elements.
    return [np.full(move.shape, move.max(initial=0)) for move in moves] if hybrid else moves


def _hybrid_inputs(file: TfliteFile) -> list[int]:
    """The float tensors that a kernel with quantised weights quantises as it runs."""
    tensors = file.main.tensors
    return [
        data
        for op in file.operators()
        if op.builtin in _WITH_WEIGHTS and stored.is_quantised(tensors[op.inputs[1]])
        for data in [op.inputs[2 if op.builtin == "TRANSPOSE_CONV" else 0]]
        if not stored.is_quantised(tensors[data])
    ]


def _add_noise_input(writer: Writer, place: int, value: Array) -> None:
    """Whatever read this tensor now reads its sum with a new input."""
    file, dtype = writer.file, dtype_name(value)
    own = file.main.tensors[place].quantization
    centred = own and schema.QuantizationParametersT(scale=own.scale, zeroPoint=[_zero(value)])
    is_float = value.dtype.kind == "f"
    noise = writer.input(dtype, value.shape, quantization=None if is_float else centred)
    noisy = writer.tensor(dtype, value.shape, quantization=own)
    readers = [(at, op) for at, op in enumerate(file.operators()) if place in op.inputs]
    for _, op in readers:
        op.stored.inputs = [noisy if each == place else each for each in op.inputs]
    options = schema.AddOptionsT(potScaleInt16=False)
    writer.operator("ADD", [place, noise], [noisy], options, at=readers[0][0])


def _zero(like: Array) -> int:
    return 128 if like.dtype == np.uint8 else 0


def _as_noise(noise: Array, like: Array) -> Array:
    return np.asarray(noise + _zero(like)).astype(like.dtype)


def _widened(bounds: list[Array], answers: list[Array], others: list[Array]) -> list[Array]:
    return [
        np.fmax(bound, np.abs(other.astype(np.float64) - answer))
        if other.shape == answer.shape
        else bound
        for bound, answer, other in zip(bounds, answers, others, strict=True)
    ]

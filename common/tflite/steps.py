"""The bound of a quantised file's outputs. docs/tflite.md has the method."""

import contextlib
from collections.abc import Sequence
from typing import Any

import numpy as np
from ai_edge_litert import schema_py_generated as schema

from common.core.errors import InexpressibleError
from common.core.tensors import Array, dtype_name
from common.tflite import file as stored
from common.tflite import kernels
from common.tflite.facts import Values
from common.tflite.file import Operator, TfliteFile
from common.tflite.kernels import Kernels
from common.tflite.writer import Writer

TRIALS = 4  # each moves the inner tensors one way, and then the other
HYBRID_LEVELS = 127  # on either side of zero, where a kernel quantises a float input itself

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
    inputs = [values[place] for place in stored.listed(file.main.inputs)]
    outputs = stored.listed(file.main.outputs)
    answers = [values[place] for place in outputs]
    rounded = [place for op in file.operators() for place in rounded_by(op, file.main.tensors)]
    own_steps = [int(place in rounded) for place in outputs]
    moves = _moves(file, values, rounded, inputs, answers)
    bounds = [move + step for move, step in zip(moves, own_steps, strict=True)]
    for which in (kernels.OPTIMISED, kernels.XNNPACK):
        with contextlib.suppress(InexpressibleError):
            bounds = _widened(bounds, answers, Kernels(content, which).run(inputs))
    return bounds


def rounded_by(op: Operator, tensors: Sequence[Any]) -> list[int]:
    made = [place for place in op.outputs if stored.is_quantised(tensors[place])]
    taken = [tensors[place] for place in op.inputs if place != stored.ABSENT]
    data = [tensor for tensor in taken if stored.dtype_of(tensor) not in ("int32", "int64", "bool")]
    scales = {tuple(stored.scales_of(x)) for x in (*data, *(tensors[place] for place in made))}
    return [] if op.builtin in _ONLY_MOVE_VALUES and len(scales) == 1 else made


def _moves(
    file: TfliteFile, values: Values, rounded: list[int], inputs: list[Array], answers: list[Array]
) -> list[Array]:
    """How far each output moves when every inner tensor that was rounded is a step off."""
    read = {place for op in file.operators() for place in op.inputs}
    sizes = {place: 1.0 for place in rounded if place in read and place in values}
    hybrid = _hybrid_inputs(file)
    sizes |= {place: np.abs(values[place]).max(initial=0) / HYBRID_LEVELS for place in hybrid}
    moves = [np.zeros(answer.shape) for answer in answers]
    if not sizes:
        return moves
    writer, rng = Writer(file), np.random.default_rng(0)
    for place in sizes:
        _add_noise_input(writer, place, values[place])
    disturbed = Kernels(file.packed())
    for _ in range(TRIALS):
        noises = {
            place: size * rng.choice([-1, 1], values[place].shape) for place, size in sizes.items()
        }
        for sign in (1, -1):
            fed = [_as_noise(sign * noise, values[place]) for place, noise in noises.items()]
            moves = _widened(moves, answers, disturbed.run([*inputs, *fed]))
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

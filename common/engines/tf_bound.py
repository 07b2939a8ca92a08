"""Measures how much each element of an output may round. docs/comparison.md has the method."""

import contextlib
import functools
import math
from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from common.core.errors import BuildError
from common.core.tensors import (
    PIECE,
    Array,
    Arrays,
    dtype_name,
    is_float,
    join_runs,
    pieces,
    split_runs,
)
from common.core.tolerance import Measured, Rounding
from common.engines.tf_case import Question
from common.engines.tf_graph import session

JITTER = 2.0**-14  # far above the rounding of float32, and far below the bends of a function
TRIALS = 8
SHORT_SUM = 64  # up to this many terms, a sum needs no more room than any other result
LARGE = 1 << 21  # past this many elements, float64 would take too much time and memory


def measure(question: Question, expected: Arrays) -> tuple[Arrays, Arrays]:
    """The truth and the magnitude of each float output, from the widest type that has a kernel."""
    first, case = question.runs[0], question.case
    # Constants round too, so for this they are fed.
    const = tuple(name for name in case.const if not is_float(first[name]))
    all_fed = replace(question, case=replace(case, const=const))
    large = sum(array.size for array in (*first.values(), *expected.values())) > LARGE
    for dtype in ["float32"] if large else ["float64", "float32"]:
        with contextlib.suppress(BuildError):
            truths, magnitudes = _measure_all(all_fed.altered(functools.partial(_widen, dtype)))
            if all(truths[name].shape == value.shape for name, value in expected.items()):
                return truths, magnitudes
    return _measure_all(all_fed)


def respond(
    run: Callable[[Arrays], Arrays], inputs: Arrays, trials: int = TRIALS
) -> tuple[Arrays, Arrays]:
    """Each output, and for a float one its magnitude: its size, plus how far jitter moves it.

    Each trial jitters one way and then the other, and keeps the smaller move. So a value that sits
    exactly on a jump, or on the edge of the domain, does not get a bound as large as the jump.
    """
    truths = run(inputs)
    floats = [name for name, truth in truths.items() if is_float(truth)]
    moves: Arrays = {
        name: np.zeros(truths[name].shape, _working_type(truths[name])) for name in floats
    }

    def move(trial: int, sign: int) -> Arrays:
        rng = np.random.default_rng(trial)
        with contextlib.suppress(BuildError):  # jitter may have made the data invalid
            moved = run(
                {n: _jittered(x, rng, sign) if is_float(x) else x for n, x in inputs.items()}
            )
            same = (name for name in floats if moved[name].shape == truths[name].shape)
            return {name: _distance(moved.pop(name), truths[name]) for name in same}
        return {}

    with np.errstate(all="ignore"):
        for trial in range(trials):
            up, down = move(trial, 1), move(trial, -1)
            for name in up.keys() & down.keys():
                smaller = np.fmin(up[name], down[name], out=up[name])
                np.fmax(moves[name], smaller, out=moves[name], where=np.isfinite(smaller))
        for name, magnitude in moves.items():
            magnitude /= JITTER
            np.add(magnitude, np.abs(truths[name]), out=magnitude, where=np.isfinite(truths[name]))
    return truths, moves


def rule_for(rounding: Rounding, operands: Iterable[Array], output: Array) -> Measured:
    floats = [array for array in operands if is_float(array)]
    # No sum is longer than an operand's longest axis, or than the operand's size per element.
    lengths = (max(*x.shape, x.size / max(output.size, 1), 1) for x in floats)
    growth = math.sqrt(max(SHORT_SUM, *lengths, 1) / SHORT_SUM)
    types = {dtype_name(array) for array in (*floats, output)}
    narrowest = "bf16" if "bfloat16" in types else "f16" if "float16" in types else "f32"
    return Measured(rounding.units, rounding.floor, growth, narrowest)


def _measure_all(question: Question) -> tuple[Arrays, Arrays]:
    graph, inputs, outputs = question.build()
    with session(graph) as run:
        found = [respond(lambda x: run(x, outputs), fed) for fed in split_runs(inputs)]
    return join_runs([truths for truths, _ in found]), join_runs([sizes for _, sizes in found])


def _widen(dtype: str, array: Array) -> Array:
    if array.dtype.kind == "c":
        return array.astype(np.result_type(dtype, np.complex64), copy=False)
    return array.astype(dtype, copy=False) if is_float(array) else array


def _jittered(array: Array, rng: np.random.Generator, sign: int) -> Array:
    draw = rng.uniform(-0.5, 0.5, min(array.size, PIECE))
    factors = 1 + sign * JITTER * (draw + np.copysign(0.75, draw))  # never too near 1
    jittered = array.flatten()
    for piece in pieces(array.size):
        jittered[piece] = jittered[piece] * factors[: jittered[piece].size]
    return jittered.reshape(array.shape)


def _distance(moved: Array, truth: Array) -> Array:
    distance = np.asarray(np.subtract(moved, truth, dtype=_working_type(truth)))
    return np.asarray(np.abs(distance, out=distance))


def _working_type(truth: Array) -> type:
    return np.float32 if truth.size > LARGE else np.float64

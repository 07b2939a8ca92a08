"""Measures how much each element of an output may round. docs/comparison.md has the method."""

import contextlib
import functools
import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from common.core import huge
from common.core.errors import BuildError
from common.core.tensors import (
    Array,
    Arrays,
    dtype_name,
    is_float,
    join_runs,
    split_name,
    split_runs,
)
from common.core.tolerance import SHORT_SUM, Measured, Rounding
from common.engines.references.tf_case import DrawnCase
from common.engines.references.tf_graph import session

JITTER = 2.0**-14  # far above the rounding of float32, and far below the bends of a function
TRIALS = 8
# Of the terms that shapes hide, this many count as one. That is enough for a sum taken in turn,
# and a 3x3 window widens no bound.
HIDDEN_TERMS = 9
LARGE = 1 << 21  # past this many elements, float64 would take too much time and memory


def measure(drawn: DrawnCase, expected: Arrays) -> tuple[Arrays, Arrays]:
    """The truth and the magnitude of each float output, from the widest type that has a kernel."""
    first, case = drawn.runs[0], drawn.case
    # Constants round too, so for this they are fed.
    const = tuple(name for name in case.const if not is_float(first[name]))
    all_fed = replace(drawn, case=replace(case, const=const))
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
    truths = _spilled(run(inputs))
    moves = {n: huge.zeros(x.shape, _working_type(x)) for n, x in truths.items() if is_float(x)}

    def moved(trial: int, sign: int) -> Arrays:
        rng = np.random.default_rng(trial)
        with contextlib.suppress(BuildError):  # jitter may have made the data invalid
            found = run(
                {n: _jittered(x, rng, sign) if is_float(x) else x for n, x in inputs.items()}
            )
            return {n: found[n] for n in moves if found[n].shape == truths[n].shape}
        return {}

    def take(trial: int) -> None:  # a function, so that its answers are gone before the next
        up, down = _spilled(moved(trial, 1)), moved(trial, -1)
        for name in up.keys() & down.keys():
            arrays = moves[name], truths[name], up[name], down[name]
            for move, truth, *ends in huge.together(*arrays):
                smaller = np.fmin(*(np.abs(np.subtract(x, truth, dtype=move.dtype)) for x in ends))
                np.fmax(move, smaller, out=move, where=np.isfinite(smaller))

    with np.errstate(all="ignore"):
        for trial in range(trials):
            take(trial)
        for name in moves:
            for move, truth in huge.together(moves[name], truths[name]):
                move /= JITTER
                np.add(move, np.abs(truth), out=move, where=np.isfinite(truth))
    return truths, moves


def rules_for(rounding: Rounding, drawn: DrawnCase, expected: Arrays) -> dict[str, Measured]:
    """The rule of each of these outputs, from the operands of its own run."""

    @functools.cache
    def answer_with_nan_in(operand: str) -> Arrays:
        runs = [run | {operand: _with_nan(run[operand])} for run in drawn.runs]
        return replace(drawn, runs=runs).answer() or {}

    def longest_sum(name: str, floats: Arrays) -> float:
        output = expected[name]
        shares = {operand: x.size / max(output.size, 1) for operand, x in floats.items()}
        axes = (length for x in floats.values() for length in x.shape)
        terms = max([SHORT_SUM, *shares.values(), *axes])
        # Shapes hide a sum over several axes that many elements share, as in a normalisation.
        # If one term reaches k elements, then each of them has k times its share of the terms.
        for operand, x in floats.items():
            if not rounding.staged and x.size / HIDDEN_TERMS > terms:
                reached = _count_changed(output, answer_with_nan_in(operand).get(name, output))
                terms = max(terms, reached * shares[operand] / HIDDEN_TERMS)
        return terms

    rules = {}
    for name, output in expected.items():
        operands = drawn.runs[split_name(name)[1] - 1]
        floats = {operand: x for operand, x in operands.items() if is_float(x)}
        growth = math.sqrt(max((rounding.terms or longest_sum(name, floats)) / SHORT_SUM, 1))
        types = {dtype_name(array) for array in (*floats.values(), output)}
        narrowest = "bf16" if "bfloat16" in types else "f16" if "float16" in types else "f32"
        rules[name] = Measured(rounding.units, rounding.floor, growth, narrowest)
    return rules


def _with_nan(array: Array) -> Array:
    spoilt = huge.aligned_like(array)
    huge.copy(array, spoilt)
    spoilt.flat[:1] = np.nan
    return spoilt


def _count_changed(before: Array, after: Array) -> int:
    if before.shape != after.shape:
        return 0
    pairs = huge.together(before, after)
    return sum(int(np.count_nonzero((old != new) & ~np.isnan(old))) for old, new in pairs)


def _measure_all(drawn: DrawnCase) -> tuple[Arrays, Arrays]:
    graph, inputs, outputs = drawn.build()
    with session(graph) as run:
        found = [respond(lambda x: run(x, outputs), fed) for fed in split_runs(inputs)]
    return join_runs([truths for truths, _ in found]), join_runs([sizes for _, sizes in found])


def _widen(dtype: str, array: Array) -> Array:
    if array.dtype.kind == "c":
        return array.astype(np.result_type(dtype, np.complex64), copy=False)
    return array.astype(dtype, copy=False) if is_float(array) else array


def _jittered(array: Array, rng: np.random.Generator, sign: int) -> Array:
    draw = rng.uniform(-0.5, 0.5, min(array.size, huge.PIECE))
    factors = 1 + sign * JITTER * (draw + np.copysign(0.75, draw))  # never too near 1
    jittered = huge.aligned_like(array)
    for new, old in huge.together(jittered, array):
        new[...] = old * factors[: old.size]
    return jittered


def _spilled(arrays: Arrays) -> Arrays:
    return {name: huge.spilled(array) for name, array in arrays.items()}


def _working_type(truth: Array) -> type:
    return np.float32 if truth.size > LARGE else np.float64

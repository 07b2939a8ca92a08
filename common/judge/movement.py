"""A bound for a whole graph: how far TensorFlow's answer moves when its roundings are disturbed."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from common.core.arithmetic import Arithmetic
from common.core.tensors import Array, dtype_name, is_float
from common.core.tolerance import Exact, Stated
from common.core.verdict import Finding
from common.judge.compare import compare
from common.judge.elements import Expectation

MARGIN = 3  # the bound, in units of the measured movement
OUTLIER = 16  # a movement this far above an element's lower quartile is a jump
POOLING = 64  # few runs can miss an element's movement by this factor, so its peers stand in
LEAST = {"float16": 2.0**-10, "bfloat16": 2.0**-7}  # movement, of the value; else 2^-20


@dataclass(frozen=True)
class UserTolerance:
    """The user's tolerance, which replaces the measured bound."""

    rtol: float
    atol: float


@dataclass(frozen=True, eq=False)
class Judgement:
    findings: list[Finding]
    bound: Array  # for each element; zero where the output is not a float
    measured: Array  # the bound that holds when the user gives none
    flipped: int  # elements that differ at a near-tie
    near_ties: int  # elements that rounding may flip, whether or not it did
    error: float  # the largest difference, near-ties aside
    steady_error: float  # the same, only where no disturbed run jumps; infinite for a new NaN
    largest: float
    share: float  # the worst error, as a share of its bound
    accepts_zeros: bool

    @property
    def wrong(self) -> bool:
        return bool(self.findings)


def judge(
    name: str,
    expected: Array,
    actual: Array,
    runs: Sequence[Array],
    used: Arithmetic,
    tolerance: UserTolerance | None = None,
    engine: str = "TensorFlow",
) -> Judgement:
    """One output. `runs` are TensorFlow's disturbed answers."""
    bound = measured = measure(expected, runs)
    if tolerance and is_float(expected):
        with np.errstate(all="ignore"):
            bound = np.nan_to_num(
                tolerance.atol + tolerance.rtol * np.abs(_wide(expected)), posinf=0
            )
    settled, flipped, jumps = _without_flips(expected, actual, runs, measured, bound)
    rule = Stated(used.narrowest) if is_float(expected) else Exact()
    expectation = Expectation(name.removesuffix(":0"), expected, rule, bound, engine=engine)
    found = compare({name: expectation}, {name: settled}, used)
    comparable = is_float(expected) and is_float(settled) and settled.shape == expected.shape
    error = steady_error = 0.0
    if comparable:
        with np.errstate(all="ignore"):
            errors = np.asarray(_wide(settled) - _wide(expected))
        error, steady_error = largest(errors), largest(errors[~jumps])
        if np.any((np.isfinite(settled) != np.isfinite(expected)) & ~jumps):
            steady_error = np.inf
    return Judgement(
        findings=found.findings,
        bound=bound,
        measured=measured,
        flipped=flipped,
        near_ties=0 if is_float(expected) else int(np.count_nonzero(jumps)),
        error=error,
        steady_error=steady_error,
        largest=largest(expected),
        share=found.tolerance_used or 0.0,
        accepts_zeros=is_float(expected) and bool(np.all(_finite(_wide(expected)) <= bound)),
    )


def hangs_on_a_near_tie(expected: Array, runs: Sequence[Array]) -> bool:
    bound = measure(expected, runs)
    return any(moved(expected, run, bound) for run in runs)


def largest(values: Array) -> float:
    return float(_finite(_real(values)).max(initial=0)) if is_float(values) else 0.0


def within(other: Array, expected: Array, share: float) -> bool:
    """To a share of the largest value, for where no bound can be measured."""
    return not moved(expected, other, np.asarray(share * largest(expected)))


def moved(expected: Array, other: Array, bound: Array) -> bool:
    with np.errstate(all="ignore"):
        return (
            other.shape != expected.shape or not _close(_wide(other), _wide(expected), bound).all()
        )


def differs(first: Array, other: Array, bound: Array) -> bool:
    """Where two calls' outputs overlap, since a longer input alone makes a longer output."""
    return first.ndim != other.ndim or moved(first, _fitted(other, first), bound)


def measure(expected: Array, runs: Sequence[Array]) -> Array:
    """The bound of each element."""
    if not is_float(expected):
        return np.zeros(expected.shape)
    with np.errstate(all="ignore"):
        return _measure(expected, _wide(expected), _like(expected, runs))


def _measure(expected: Array, want: Array, runs: Sequence[Array]) -> Array:
    size, least = _finite(want), LEAST.get(dtype_name(expected), 2.0**-20)
    moves = np.sort([_finite(run - want) for run in runs] or [np.zeros(want.shape)], axis=0)
    smooth = np.minimum(moves[-1], OUTLIER * moves[(len(moves) - 1) // 4])
    own = smooth + least * size
    peers = np.zeros(want.shape)
    if (seen := (smooth > 0) & (size > 0)).any():
        peers = np.maximum(np.median(smooth[seen]), np.median(smooth[seen] / size[seen]) * size)
    # Fast versions of functions such as erf and softplus are right to a few roundings of 1,
    # and not of their result.
    floor = 2.0**-20 * min(1.0, size.max(initial=0)) or 2.0**-30  # all zeros give no scale
    return np.asarray(MARGIN * np.clip(peers, own, POOLING * own) + floor)


def _without_flips(
    expected: Array, actual: Array, runs: Sequence[Array], measured: Array, bound: Array
) -> tuple[Array, int, Array]:
    """OpenVINO's output with TensorFlow's value wherever a near-tie flipped, as it did in a run.

    Then how many elements flipped, and which might have.
    """
    shapes = np.array([x.shape for x in (expected, *runs) if x.ndim == expected.ndim])
    plausible = actual.ndim == expected.ndim and bool(
        np.all((shapes.min(0) <= actual.shape) & (actual.shape <= shapes.max(0)))
    )
    if not plausible or dtype_name(actual) != dtype_name(expected):
        return actual, 0, np.zeros(expected.shape, bool)
    fitted = _fitted(actual, expected)
    with np.errstate(all="ignore"):
        got, want = _wide(fitted), _wide(expected)
        jumps, explained = _jumps(got, want, _like(expected, runs), measured)
        flipped = ~_close(got, want, bound) & jumps & explained
    count = int(np.count_nonzero(flipped)) + abs(actual.size - expected.size)
    return np.where(flipped, expected, fitted), count, jumps


def _like(expected: Array, runs: Sequence[Array]) -> list[Array]:
    return [_wide(_fitted(run, expected)) for run in runs if run.ndim == expected.ndim]


def _jumps(got: Array, want: Array, runs: Sequence[Array], bound: Array) -> tuple[Array, Array]:
    """Where a run went past the bound, and where OpenVINO's value could be such a run's."""
    jumps, explained = np.zeros(want.shape, bool), np.zeros(want.shape, bool)
    first = want  # the value that each element first jumped to
    for run in runs:
        away = ~_close(run, want, bound)
        reach = 2 * bound  # a value beyond a jump has a rounding error of its own
        crowded = jumps & ~_close(run, first, reach)  # a tie of several: a run may miss the winner
        explained |= away & (crowded | _close(got, run, reach))
        first = np.where(away & ~jumps, run, first)
        jumps |= away
    return jumps, explained


def _close(a: Array, b: Array, bound: Array) -> Array:
    if b.dtype.kind not in "fc":
        return np.asarray(a == b)
    return np.asarray((a == b) | (np.abs(a - b) <= bound) | (np.isnan(a) & np.isnan(b)))


def _fitted(array: Array, like: Array) -> Array:
    """A near-tie can change a length, as when it lets one more box through."""
    if array.shape == like.shape:
        return array
    corner = tuple(map(slice, np.minimum(array.shape, like.shape)))
    fitted = like.astype(np.result_type(array, like))
    fitted[corner] = array[corner]
    return fitted


def _wide(array: Array) -> Array:
    if array.dtype.names:  # a quantised type is a record around one integer
        return array[array.dtype.names[0]]
    return _real(array) if is_float(array) else array


def _real(array: Array) -> Array:
    return array.astype(np.complex128 if array.dtype.kind == "c" else np.float64, copy=False)


def _finite(array: Array) -> Array:
    return np.asarray(np.where(np.isfinite(array), np.abs(array), 0))

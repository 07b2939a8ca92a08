"""Judges one output by how far TensorFlow's own answer moves when its roundings are disturbed."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from common.core.tensors import Array, dtype_name, is_float

MARGIN = 3  # the bound, in units of the measured movement
OUTLIER = 16  # a movement this far above an element's lower quartile is a jump
POOLING = 64  # few runs can miss an element's movement by this factor, so its peers stand in
LEAST = {"float16": 2.0**-10, "bfloat16": 2.0**-7}  # movement, of the value; else 2^-20


@dataclass(frozen=True)
class Given:
    """The user's tolerance, which replaces the measured bound."""

    rtol: float
    atol: float


@dataclass(frozen=True, eq=False)
class Judgement:
    bound: Array  # for each element; zero where the output is not a float
    measured: Array  # the bound that holds when the user gives none
    accepted: Array  # OpenVINO's output, with TensorFlow's values wherever they are close enough
    wrong: bool
    flipped: int  # elements that differ at a near-tie
    near_ties: int  # elements that rounding may flip, whether or not it did
    error: float  # the largest difference, near-ties aside
    largest: float
    share: float  # the worst error, as a share of its bound
    accepts_zeros: bool


def judge(expected: Array, actual: Array, runs: Sequence[Array], given: Given | None) -> Judgement:
    """`runs` are TensorFlow's disturbed answers."""
    shapes = np.array([x.shape for x in (expected, *runs) if x.ndim == expected.ndim])
    plausible = actual.ndim == expected.ndim and bool(
        np.all((shapes.min(0) <= actual.shape) & (actual.shape <= shapes.max(0)))
    )
    comparable = plausible and dtype_name(actual) == dtype_name(expected)
    want = _wide(expected)
    got = _fitted(_wide(actual), want) if comparable else want
    others = [_fitted(_wide(run), want) for run in runs if run.ndim == want.ndim]
    with np.errstate(all="ignore"):
        measured = _measure(expected, want, others)
        bound = measured
        if given and is_float(expected):
            bound = np.nan_to_num(given.atol + given.rtol * np.abs(want), posinf=0)
        right = _close(got, want, bound)
        jumps, explained = _jumps(got, want, others, measured)
        flipped = ~right & jumps & explained
        accepted = right | flipped
        numbers = want.dtype.kind != "S"
        errors = np.where(flipped, 0, _finite(_real(got) - _real(want))) if numbers else bound
        shares = errors[bound > 0] / bound[bound > 0]
        sizes = _finite(_real(want)) if numbers else bound
    resized = abs(actual.size - expected.size) if comparable else 0
    return Judgement(
        bound=bound,
        measured=measured,
        accepted=np.where(accepted, want, got).astype(got.dtype if not numbers else expected.dtype)
        if comparable
        else actual,
        wrong=not (comparable and accepted.all()),
        flipped=int(np.count_nonzero(flipped)) + resized,
        near_ties=0 if is_float(expected) else int(np.count_nonzero(jumps)),
        error=float(errors.max(initial=0)),
        largest=float(sizes.max(initial=0)),
        share=float(shares.max(initial=0)),
        accepts_zeros=is_float(expected) and bool(np.all(sizes <= bound)),
    )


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


def _measure(expected: Array, want: Array, runs: Sequence[Array]) -> Array:
    if not is_float(expected):
        return np.zeros(want.shape)
    size, least = _finite(want), LEAST.get(dtype_name(expected), 2.0**-20)
    moves = np.sort([_finite(run - want) for run in runs] or [np.zeros(want.shape)], axis=0)
    smooth = np.minimum(moves[-1], OUTLIER * moves[(len(moves) - 1) // 4])
    own = smooth + least * size
    peers = np.zeros(want.shape)
    if (seen := (smooth > 0) & (size > 0)).any():
        peers = np.maximum(np.median(smooth[seen]), np.median(smooth[seen] / size[seen]) * size)
    # Fast versions of functions such as erf and softplus are right to a few roundings of 1,
    # and not of their result.
    floor = 2.0**-20 * min(1.0, size.max(initial=0))
    return np.asarray(MARGIN * np.clip(peers, own, POOLING * own) + floor)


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

"""One number that stands for many wrong floats, and stays put when only their last digits move.

A digest would differ between processors whenever a value fell on the other side of a rounding.
"""

import numpy as np

from common.core.arithmetic import Arithmetic
from common.core.huge import pieces
from common.core.tensors import Array, is_float
from common.judge.bounds import same_answer


def sketch_of(actual: Array, expected: Array, wrong: Array, used: Arithmetic) -> str | None:
    """A weighted sum of the wrong elements' errors, as `SUM~TOLERANCE`. The arrays are flat."""
    if not (is_float(actual) and is_float(expected)):
        return None
    total, squares = 0.0, 0.0
    for piece in pieces(wrong.size):
        places = piece.start + np.flatnonzero(wrong[piece])
        for part, turn in [(np.real, 0), (np.imag, 1)][: 1 + (actual.dtype.kind == "c")]:
            got, want = (_squashed(part(values[places])) for values in (actual, expected))
            total += float(np.sum(_weights(places, turn) * (got - want)))
            # How far each of the two moves when its value changes by some share of itself.
            squares += float(np.sum(np.tanh(got) ** 2 + np.tanh(want) ** 2))
    share = 10 * same_answer(Arithmetic(computed=used.computed, gpu=used.gpu))
    return f"{total:.10g}~{share * squares**0.5:.1g}"


def are_alike(first: str, second: str) -> bool:
    """Whether the second sketch is within the tolerance of the first."""
    (one, tolerance), (other, _) = (map(float, text.split("~")) for text in (first, second))
    return abs(one - other) <= tolerance + 1e-9 * abs(one)


def _squashed(values: Array) -> Array:
    """So that no huge element drowns the rest. A finite one comes out below 711."""
    with np.errstate(invalid="ignore"):  # a signalling NaN
        return np.nan_to_num(
            np.arcsinh(values.astype(np.float64)), nan=900, posinf=800, neginf=-800
        )


def _weights(places: Array, turn: int) -> Array:
    """They look random, so that errors do not cancel, and none is near zero."""
    waves = np.cos(places.astype(np.float64) ** 2 + turn)
    return np.asarray(waves + np.sign(waves))

"""The grossest fault: every number that OpenVINO returns is overwritten."""

import numpy as np

from common.core.tensors import Array, Arrays, is_float
from common.engines.outcome import Outcome
from common.mutate.steps import has_steps, moved

NAME = "garbage for every number"


def answer(outcome: Outcome) -> Arrays:
    """The outputs that it changes. Texts and empty outputs stay."""
    rng, changed = np.random.default_rng(0), {}
    for name, actual in outcome.actual.items():
        expected = outcome.reference.expected[name]
        if actual.dtype.kind != "S":
            right = expected if expected.shape == actual.shape else actual
            garbage = _unlike(right, actual.dtype, rng)
            if has_steps(outcome.reference, name) and not is_float(actual):  # of only 256 values
                garbage = moved(right.astype(actual.dtype), rng.integers(64, 128, right.shape))
            if garbage.tobytes() != actual.tobytes():
                changed[name] = garbage
    return changed


def _unlike(right: Array, dtype: np.dtype[np.generic], rng: np.random.Generator) -> Array:
    """A small output must not come out right by chance."""
    if dtype.kind == "b":
        return np.asarray(right == 0)
    drawn = np.asarray(rng.uniform(20, 120, right.shape))
    if not is_float(np.empty(0, dtype)):
        drawn = drawn.astype(dtype)
        return np.asarray(drawn + (drawn == right), dtype)
    return np.asarray(np.where(right.real > 0, -drawn, drawn), dtype)

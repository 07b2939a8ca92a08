"""Which elements of one output are wrong, under that output's rule."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from common.core.arithmetic import Arithmetic
from common.core.huge import pieces
from common.core.reference import Reference
from common.core.tensors import Array, is_float, split_name
from common.core.tolerance import Close, Exact, ExactSum, Steps, Tolerance
from common.judge.bounds import as_held, close_bound, last_rounding, rounding_bound, steps_bound

NOISE = 2.0**-30  # a truth this far below its magnitude is a zero that did not quite cancel


@dataclass(frozen=True)
class Expectation:
    """One output as TensorFlow gave it, with all that its rule needs."""

    output: str  # its name, for a reader
    answer: Array
    rule: Tolerance = Exact()  # noqa: RUF009 (it is frozen)
    magnitudes: Array | None = None
    truths: Array | None = None  # the same output from a wider type
    guesses: Mapping[tuple[str, str], Array] = field(default_factory=dict)  # by prediction and form
    run: int = 1  # which call of the model gave it
    engine: str = "TensorFlow"  # which gave it

    @classmethod
    def of(cls, reference: Reference, name: str) -> "Expectation":
        tensor, run = split_name(name)
        answer, rule = reference.expected[name], reference.manifest.tolerances[name]
        keys = (key.split(" ", 2) for key in reference.predictions)
        guesses = {
            (prediction, form): guess
            for (prediction, form, output), guess in zip(
                keys, reference.predictions.values(), strict=True
            )
            if output == name
        }
        magnitudes = reference.magnitudes.get(name)
        if isinstance(rule, ExactSum):  # nothing moves it, so none is stored
            magnitudes = np.broadcast_to(0.0, answer.shape)
        truths = None if magnitudes is None else reference.truths.get(name, answer)
        output, engine = tensor.removesuffix(":0"), reference.manifest.engine
        return cls(output, answer, rule, magnitudes, truths, guesses, run, engine)

    @functools.cached_property
    def values(self) -> Array:
        return _flat(self.answer)

    def wrong(self, actual: Array, used: Arithmetic) -> tuple[Array, float | None]:
        """A mask of the wrong elements, and the worst error as a share of its bound."""
        wrong, shares = np.zeros(self.values.size, bool), []
        with np.errstate(all="ignore"):
            for piece in pieces(wrong.size):
                wrong[piece], share = self._wrong_in(piece, actual[piece], used)
                shares += [] if share is None else [share]
        return wrong, max(shares, default=None)

    def bound(self, piece: slice, actual: Array, used: Arithmetic) -> Array | None:
        if isinstance(self.rule, Steps):
            assert self.magnitudes is not None
            return steps_bound(self.values[piece], _flat(self.magnitudes)[piece], used)
        if isinstance(self.rule, Exact) or not is_float(self.values) or actual.dtype.kind == "S":
            return None
        if isinstance(self.rule, Close):
            return np.asarray(
                close_bound(self.rule, _wide(self.values[piece]), _wide(actual), used)
            )
        if isinstance(self.rule, ExactSum):
            return last_rounding(self.values[piece])
        assert self.magnitudes is not None
        return rounding_bound(self.rule, _flat(self.magnitudes)[piece], used)

    def accepts_zeros(self, used: Arithmetic) -> bool:
        """Whether zeros pass though they are not the answer. If they fail, so does its negation."""
        if self.magnitudes is None or self.truths is None:
            return False
        is_zero = True
        with np.errstate(all="ignore"):
            for piece in pieces(self.values.size):
                if self._wrong_in(piece, np.zeros_like(self.values[piece]), used)[0].any():
                    return False
                noise = np.maximum(NOISE * _flat(self.magnitudes)[piece], 2.0**-100)
                matters = (np.abs(_wide(_flat(self.truths)[piece])) > noise) & (
                    self.values[piece] != 0
                )
                is_zero &= not matters.any()
        return not is_zero

    def _wrong_in(
        self, piece: slice, actual: Array, used: Arithmetic
    ) -> tuple[Array, float | None]:
        expected = self.values[piece]
        if not (is_float(expected) or isinstance(self.rule, Steps)) or actual.dtype.kind == "S":
            if actual.dtype.kind != expected.dtype.kind:  # NumPy would compare these as floats
                return actual.astype(object) != expected.astype(object), None
            return actual != expected, None

        want, got, bound = _wide(expected), _wide(actual), self.bound(piece, actual, used)
        if bound is None:
            right = _identical(want, got)
            if used.narrowest != "f32":
                rounded = as_held(want.real, used)
                right |= _identical(rounded, got) & (np.isfinite(got) | (used.computed != "f32"))
            return ~right, None

        error = np.abs(got - want)
        if self.truths is not None:  # where TensorFlow is the one that is off, the truth passes too
            error = np.fmin(error, np.abs(got - _flat(self.truths)[piece]))
        measurable = np.isfinite(error) & (bound > 0)
        share = min(float(np.max((error / bound)[measurable])), 1e30) if measurable.any() else None
        within = error < bound if isinstance(self.rule, Close) else error <= bound
        same = (want == got) | (np.isnan(want) & np.isnan(got))
        return ~(same | (np.isfinite(error) & within)), share


def _flat(array: Array) -> Array:
    return array.reshape(-1)


def _wide(values: Array) -> Array:
    return values.astype(np.complex128 if values.dtype.kind == "c" else np.float64)


def _identical(want: Array, got: Array) -> Array:
    """NaN matches NaN, and zero keeps its sign."""
    same = (want == got) & (np.signbit(want.real) == np.signbit(got.real))
    return np.asarray(same | (np.isnan(want) & np.isnan(got)))

"""Moves an operator's floats as another right engine might. graph/tf_jitter.py does so in a graph.

The noise is a hash of the value, so equal values stay equal.
"""

from collections.abc import Sequence

import numpy as np

from common.core.arithmetic import Arithmetic
from common.core.tensors import Array
from common.graph import roundings
from common.judge.bounds import NOISE
from common.judge.movement import largest
from common.known.builtins import twin_of
from common.tflite.file import Operator
from common.tflite.steps import HYBRID_LEVELS


class Jitter:
    def __init__(self, number: int, used: Arithmetic) -> None:
        self._key = np.int32(np.random.default_rng(number).integers(2**28, 2**31) | 1)
        # A kernel's constants cannot be moved, so f16 weights move its operands and results.
        self._size = NOISE[used.narrowest]
        self._used = Arithmetic(computed=used.narrowest)

    def operand(self, op: Operator, values: Array, hybrid: bool) -> Array:
        """A hybrid kernel has quantised weights, and quantises a float operand as it runs."""
        if values.dtype != np.float32:
            return values
        if hybrid:
            half_step = np.float32(largest(values) / HYBRID_LEVELS / 2)
            return np.asarray(values + self._noise(values) * half_step)
        is_narrow = self._used.computed != "f32"
        return self._moved(
            values, "any" if is_narrow else roundings.of_operand(twin_of(op.builtin))
        )

    def result(self, op: Operator, values: Array, operands: Sequence[Array]) -> Array:
        kind = roundings.of_result(twin_of(op.builtin), False, False, self._used)
        if values.dtype != np.float32:
            return values
        if kind == "resize":  # each engine rounds a coordinate's last place in its own way
            pixels = max(64, *values.shape[1:3], *operands[0].shape[1:3])
            slip = np.float32(largest(values) * pixels * 2.0**-23)
            return np.asarray(values + self._noise(values) * slip)
        return self._moved(values, kind)

    def _moved(self, values: Array, kind: roundings.Kind | None) -> Array:
        with np.errstate(all="ignore"):
            if kind is None or (kind == "sum" and not np.any(4 * values % 1)):
                return values
            size = np.abs(values)
            if kind == "coarse":
                size = np.maximum(size, 2 * min(largest(values), 1.0))
            moved = np.copysign(values + self._noise(values) * self._size * size, values)
        return np.where(np.isfinite(moved), moved, values).astype(np.float32)

    def _noise(self, values: Array) -> Array:
        """Even from -1 to 1, and none for a zero."""
        with np.errstate(over="ignore"):
            hashed = np.asarray(values.view(np.int32) * self._key)
        return np.asarray(hashed.astype(np.float32) * np.float32(2.0**-31) * (values != 0))

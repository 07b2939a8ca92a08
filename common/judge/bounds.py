"""How far an element may be from TensorFlow's. docs/comparison.md has the reasons."""

from typing import Any

import numpy as np

from common.core.arithmetic import Arithmetic
from common.core.tensors import BFLOAT16, Array, dtype_name, is_float
from common.core.tolerance import F32_UNITS, Close, Measured, Stated

UNIT_ROUNDOFF = {"f32": 2.0**-24, "f16": 2.0**-11, "bf16": 2.0**-8}
SMALLEST_NORMAL = {"f32": 2.0**-126, "f16": 2.0**-14, "bf16": 2.0**-126}
SMALLEST_F16 = 2.0**-24
# How far a value is disturbed to measure a graph: by 16 roundings in f32, and by 4 in the others.
NOISE = {"f32": 2.0**-20, "f16": 2.0**-9, "bf16": 2.0**-6}
COARSEST = Arithmetic("FP16", "f16", 2)

# Beside F32_UNITS, these many units are allowed for:
F16_UNITS = 8  # computing in f16
BF16_UNITS = 4  # computing in bf16, where the CPU still adds in f32
STORAGE_UNITS = 4  # holding constants or tensors in a 16-bit type


def rounding_bound(rule: Measured | Stated, magnitude: Array, used: Arithmetic) -> Array:
    if isinstance(rule, Stated):  # a replay may compute in a coarser type
        return magnitude * max(1.0, NOISE[used.narrowest] / NOISE[rule.measured_in])
    widened = max(1.0, rule.units / F32_UNITS)
    relative = rule.units * rule.growth * UNIT_ROUNDOFF["f32"]
    underflow = F32_UNITS * SMALLEST_NORMAL["f32"]
    if used.computed == "f16":
        relative += F16_UNITS * widened * rule.growth * UNIT_ROUNDOFF["f16"]
        underflow = SMALLEST_NORMAL["f16"]
    elif used.compressed or rule.narrowest == "f16":
        relative += STORAGE_UNITS * UNIT_ROUNDOFF["f16"]
        underflow = SMALLEST_F16
    if used.computed == "bf16":
        relative += BF16_UNITS * widened * UNIT_ROUNDOFF["bf16"]
    elif rule.narrowest == "bf16":
        relative += STORAGE_UNITS * UNIT_ROUNDOFF["bf16"]
    # The floor is stated for f32. As a magnitude, it grows with the rest at a coarser precision.
    least_magnitude = rule.floor / (rule.units * UNIT_ROUNDOFF["f32"])
    return np.asarray(relative * (magnitude.astype(np.float64) + least_magnitude) + underflow)


def steps_bound(values: Array, allowed: Array, used: Arithmetic) -> Array:
    """Floats that come of whole numbers are scaled once more, which rounds."""
    if not is_float(values):
        return allowed
    return np.asarray(allowed + NOISE[used.computed] * (_size(values) + allowed))


def as_magnitude(error: Array, rule: Measured) -> Array:
    """The magnitude for which the rule allows this error in f32."""
    return error / (rule.units * rule.growth * UNIT_ROUNDOFF["f32"])


def last_rounding(expected: Array) -> Array:
    """Both engines round an exact sum to a 16-bit type once. TensorFlow truncates to bfloat16."""
    if dtype_name(expected) == "float16":
        return 2 * UNIT_ROUNDOFF["f16"] * _size(expected) + SMALLEST_F16
    if dtype_name(expected) == "bfloat16":
        return 3 * UNIT_ROUNDOFF["bf16"] * _size(expected)
    return np.zeros(expected.shape)


def close_bound(rule: Close, expected: Array, actual: Array, used: Arithmetic) -> Any:
    default = 1e-4 if used.asked == "FP32" else 5e-2
    eps = default if rule.eps is None else rule.eps
    return eps * np.maximum(1, np.maximum(np.abs(expected), np.abs(actual)))


def same_answer(used: Arithmetic | None) -> float:
    """How far apart, relatively, two floats may be and still be the same wrong answer."""
    used = used or Arithmetic()
    # OpenCL's native exponentials and powers lose digits, and each driver loses others.
    return {"f32": 5e-4 if used.gpu else 1e-5, "f16": 2e-3, "bf16": 2e-2}[used.narrowest]


def as_held(values: Array, used: Arithmetic) -> Array:
    """Floats after they were held in the model's narrowest type."""
    held = {"f32": values.dtype, "f16": np.float16, "bf16": BFLOAT16}[used.narrowest]
    return values.astype(held).astype(values.dtype)


def _size(values: Array) -> Array:
    return np.asarray(np.abs(values.astype(np.float64)))

"""How far an output may be from TensorFlow's. docs/comparison.md has the derivations."""

import math
from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np

from common.core.tensors import Array, dtype_name
from common.core.verdict import Arithmetic

UNIT_ROUNDOFF = {"f32": 2.0**-24, "f16": 2.0**-11, "bf16": 2.0**-8}
SMALLEST_NORMAL = {"f32": 2.0**-126, "f16": 2.0**-14}

# Both engines round an f32 sum to a narrow type once. TensorFlow truncates to bfloat16: two units.
FINAL_ROUNDING = {"float16": 2 * UNIT_ROUNDOFF["f16"], "bfloat16": 3 * UNIT_ROUNDOFF["bf16"]}
FINAL_UNDERFLOW = {"float16": 2.0**-24}


class Exact(msgspec.Struct, frozen=True, tag="exact"):
    """The same value, or that value rounded to f16 where the model held it in f16."""


class Rounded(msgspec.Struct, frozen=True, tag="rounded"):
    """Each element is a rounded sum of this many terms."""

    terms: int


class Close(msgspec.Struct, frozen=True, tag="close"):
    """Upstream's rule: below `eps`, absolutely or relative to the larger magnitude."""

    eps: float | None = None  # None is upstream's default for the cell's precision


Tolerance = Exact | Rounded | Close


@dataclass(frozen=True)
class Sum:
    """What an op says of an output that adds floats."""

    terms: int
    magnitude: Array  # for each element, the sum of its terms' absolute values


def sum_bound(terms: int, magnitude: Array, expected: Array, used: Arithmetic) -> Array:
    unit = UNIT_ROUNDOFF[used.computed]
    roundings = min(terms, 8 * math.sqrt(terms))
    rounded_operands = 2 if used.computed == "f16" else min(used.compressed, 2)
    operand_rounding = (1 + UNIT_ROUNDOFF["f16"]) ** rounded_operands
    openvino = (1 + unit) ** roundings * operand_rounding - 1
    tensorflow = (1 + UNIT_ROUNDOFF["f32"]) ** roundings - 1
    underflow = np.where(magnitude > 0, terms * SMALLEST_NORMAL[used.computed], 0)
    bound = (openvino + tensorflow) * magnitude + underflow
    dtype = dtype_name(expected)
    if dtype in FINAL_ROUNDING:
        result = np.abs(expected.astype(np.float64)) + bound
        bound = bound + FINAL_ROUNDING[dtype] * result + FINAL_UNDERFLOW.get(dtype, 0)
    return np.asarray(bound)


def close_bound(rule: Close, expected: Array, actual: Array, used: Arithmetic) -> Any:
    default = 1e-4 if used.asked == "FP32" else 5e-2
    eps = default if rule.eps is None else rule.eps
    return eps * np.maximum(1, np.maximum(np.abs(expected), np.abs(actual)))

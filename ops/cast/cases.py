import numpy as np

from common.core.case import Case
from common.core.data import COMPLEX, FLOATS, INTEGERS, NUMBERS, REALS, UNSIGNED
from common.core.tensors import Array, Arrays
from common.describe import OneOf, Op, Tensor, require
from common.describe.unary import around

TYPES = (*NUMBERS, "bool")
COMMON = ("float32", "float16", "int32", "int64", "int8", "uint8", "bool")

# Halfway between two float16s with an even and an odd last bit, its overflow and its underflow.
HALFWAY = around(1 + 2**-11, 1 + 3 * 2**-11, 65504, 65520, 2**-14, 2**-24, 2**-25)
NEAR_WHOLE = around(1e-30, 0.5, 1, 1.5, 2.5, 2**23, 2**24, 2**31 - 256)
LOW_BITS_CLEAR = np.array([0, 1, -1, 256, -256, 2**16, 2**24, -(2**31)], np.int32)


def derive(x: Array, dtype: str, to: str, values: str) -> Arrays:
    """A float that the integer type cannot hold has no defined answer."""
    if dtype not in FLOATS + COMPLEX or to not in INTEGERS:
        return {}
    require(values not in ("specials", "infinities", "extremes"))
    return {"x": np.where(x.real < 0, -x, x)} if to in UNSIGNED else {}


OP = Op(
    x=Tensor(TYPES),
    to=OneOf("int32", *(name for name in TYPES if name != "int32")),
    truncate=OneOf(False, True),
    derive=derive,
    picked=[
        Case("near_whole", {"x": NEAR_WHOLE}, {"to": "int32"}),
        Case("near_whole-to_bool", {"x": NEAR_WHOLE}, {"to": "bool"}),
        Case("halfway", {"x": HALFWAY}, {"to": "float16"}),
        Case("low_bits_clear", {"x": LOW_BITS_CLEAR}, {"to": "bool"}),
        dict(to="float16", values="fractions", truncate=True),
        dict(to="bool", values="specials"),
        *(dict(to=to) for to in ("int64", "int8", "uint8")),
        *(dict(dtype="int32", to=to) for to in ("float32", "int8", "uint8")),  # the last two wrap
        *(dict(dtype="int32", to=to, values="large") for to in ("float32", "int64")),
        *(dict(dtype=dtype, to="float32") for dtype in ("float16", "int64", "uint8", "bool")),
        *(dict(dtype=dtype) for dtype in ("int64", "int8", "bool")),
    ],
    nightly=[
        *(dict(dtype=dtype, to=to) for dtype in COMMON for to in COMMON),
        *(dict(dtype=dtype, to="float32") for dtype in TYPES),
        *(dict(dtype="int32", to=to, values="extremes") for to in REALS),
        *(dict(dtype=dtype, to="bool", values="ties") for dtype in NUMBERS),
        *(dict(to=to, values="fractions", truncate=True) for to in ("bfloat16", "float64")),
        *(dict(to=to, values="fractions") for to in ("bfloat16", "float16")),
        *(dict(to=to, const="all") for to in COMMON),  # folding has code of its own
        dict(dtype="int32", to="uint8", const="all"),
        dict(dtype="float64", to="float32", values="fractions"),
        dict(dtype="complex64", to="complex128"),
    ],
)

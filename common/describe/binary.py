"""Data and cases for the ops that work element by element on two operands, `x` and `y`."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from common.core.case import Case, words
from common.core.data import INTEGERS, REALS, between, moderate
from common.core.tensors import Array, Arrays, Shape, is_float
from common.describe.fields import WIDE, Broadcast, Tensor
from common.describe.op import Op
from common.describe.unary import bits


def neighbours(rng: Generator, dtype: str, shape: Shape) -> Array:
    """Three values with none between them, which any tolerance in a comparison would merge."""
    if dtype not in ("float32", "float16", "float64"):
        return moderate(rng, dtype, shape)
    around = np.nextafter(np.ones(3, dtype), np.array([0, 1, 2], dtype))
    return np.asarray(rng.choice(around, shape))


def divisors(rng: Generator, dtype: str, shape: Shape) -> Array:
    """Small numbers of either sign, other than 0, that f16 holds exactly."""
    if dtype in INTEGERS:
        return moderate(rng, dtype, shape)
    return np.asarray(rng.integers(1, 40, shape) / 4 * rng.choice([-1, 1], shape)).astype(dtype)


def no_integer_zero(y: Array) -> Arrays:
    """A `derive`: TensorFlow refuses to divide an integer by 0."""
    return {"y": np.where(y == 0, 2, y).astype(y.dtype)} if y.dtype.kind in "iu" else {}


def with_constant(value: float, dtype: str = "float32", name: str = "y", shape: Shape = ()) -> Case:
    """One constant against a ramp through 0. OpenVINO rewrites such an op, or removes it."""
    ramp = (np.arange(WIDE) - WIDE // 2) / (1 if dtype in INTEGERS else 4)
    operands = {
        "x": ramp.astype(dtype),
        "y": ramp.astype(dtype),
        name: np.full(shape, value, dtype),
    }
    spelt = f"{value:g}".replace("e-", "em").replace("-", "minus").replace("+", "")
    return Case(words(dtype, f"{name}_{spelt}", bool(shape) and shape), operands, const=(name,))


def every_pair(
    name: str, x: ArrayLike, y: ArrayLike, dtype: str = "float32", const: tuple[str, ...] = ()
) -> Case:
    """Each of `x` against each of `y`."""
    left, right = np.meshgrid(np.array(x, dtype), np.array(y, dtype))
    return Case(words(dtype, name), {"x": left, "y": right}, const=const)


def multiples(dtype: str = "float32", const: tuple[str, ...] = ()) -> Case:
    """Whole quotients of either sign, where the least error moves a floor by one."""
    y = np.arange(1, WIDE + 1) * np.array([[1], [-1], [1], [-1]])
    x = y * np.array([[1], [3], [-7], [-2]])
    return Case(
        words(dtype, "multiples"), {"x": x.astype(dtype), "y": y.astype(dtype)}, const=const
    )


def zero_wins(name: str, against: ArrayLike) -> Case:
    """For an op that gives 0 wherever this operand is 0, but not where it is only near 0."""
    small = [0.0, -0.0, 2**-14, -1e-30, 2]
    return every_pair("zeros", *((small, against) if name == "x" else (against, small)))


def either_zero(outputs: Arrays, **operands: Array) -> Arrays:
    """A `promised`: of 0 and -0, TensorFlow's kernels take one or the other, by shape."""
    if not all(map(is_float, outputs.values())):
        return {}
    tied = sum(operand == 0 for operand in operands.values()) > 1
    return {name: np.where(tied, np.abs(value), value) for name, value in outputs.items()}


def ordering() -> Op:
    """The description of Greater, Less and their kin, which differ in their builders alone."""
    return Op(
        x=Tensor(REALS, families={"neighbours": neighbours}),
        y=Broadcast(),
        picked=[
            dict(shape=(3, 67), values="ties"),
            dict(dtype="int32", values="ties"),
            dict(values="infinities"),
            with_constant(0.5),
        ],
        nightly=[
            with_constant(0, name="x"),
            with_constant(-3, "int32"),
            dict(values="specials", const="rest"),
            *(dict(dtype=dtype, values="neighbours") for dtype in ("float16", "float64")),
            every_pair("denormals", [0, 1e-40, -1e-40], [0, 2e-40]),
        ],
    )


def bitwise() -> Op:
    """The description of BitwiseAnd, BitwiseOr and BitwiseXor."""
    return Op(
        x=Tensor(INTEGERS, values=bits),
        y=Broadcast(),
        picked=[dict(dtype="uint8", shape=(3, 67))],
        nightly=[
            *(with_constant(mask, "int32") for mask in (0, 1, -1)),
            *(dict(dtype=dtype, const="rest") for dtype in ("int64", "int8", "uint16")),
        ],
    )


def shifting() -> Op:
    """The description of LeftShift and RightShift."""

    def within_width(y: Array) -> Arrays:
        """TensorFlow leaves other shifts to the implementation."""
        return {"y": np.asarray(y % (8 * y.itemsize), y.dtype)}

    return Op(
        x=Tensor(INTEGERS, values=bits),
        y=Broadcast(values=between(0, 31)),
        derive=within_width,
        picked=[
            every_pair("every_shift", [1, -1, 5, -(2**31), 2**31 - 1], range(32), "int32"),
            dict(dtype="uint8", shape=(3, 67)),
        ],
        nightly=[
            every_pair("every_shift", [1, -1, 1000], range(64), "int64"),
            every_pair("top_bit", [1, 2**31, 2**32 - 1], range(32), "uint32"),
            *(with_constant(shift, "int32") for shift in (0, 1, 8)),
        ],
    )


def times_reciprocal(x: Array, y: Array, whole: Callable[[Array], Array]) -> Arrays:
    """For `predictions`, by name: a `whole` quotient, with 1 / y rounded to float32 or to f16."""
    limit = _float32_limit(x)
    with np.errstate(all="ignore"):
        x, y = (np.clip(operand, -limit, limit).astype(np.float32) for operand in (x, y))
        inverses: Arrays = {"reciprocal": 1 / y, "reciprocal-in-f16": (1 / y).astype(np.float16)}
        return {name: np.clip(whole(x * by), -limit, limit) for name, by in inverses.items()}


def angle_by_quotient(y: Array, x: Array) -> Array:
    """For `predictions`: the arctangent of y / x in float32, moved by pi as the signs say."""
    limit = _float32_limit(x)
    y, x = (np.clip(operand, -limit, limit).astype(np.float32) for operand in (y, x))
    angle = np.where((y == 0) & (x < 0), np.pi, np.arctan2(y, x))
    return np.where(np.isinf(y) & np.isinf(x), np.nan, angle)


def _float32_limit(x: Array) -> float:
    """OpenVINO clamps float64 to the range of float32."""
    return float(np.finfo(np.float32).max) if x.dtype == np.float64 else np.inf

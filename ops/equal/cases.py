from itertools import product
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from common.core import data
from common.core.case import Case, words
from common.core.data import COMPLEX, EVERY_TYPE, FLOATS, INTEGERS, STRINGS, distinct, ties
from common.core.tensors import Array, Arrays, Shape
from common.describe import Broadcast, OneOf, Op, Tensor

QUANTISED = {"qint8": "i1", "quint8": "u1", "qint16": "i2", "quint16": "u2", "qint32": "i4"}
Y = ("y",)


def derive(rng: Generator, x: Array, y: Array, dtype: str, values: str) -> Arrays:
    """Ordinary operands share a few values. Their first pair is equal, and their last is not."""
    if values != "ordinary":
        return {}
    pool = distinct(rng, dtype, (2 if dtype == "bool" else 3,))
    if dtype in COMPLEX:  # two of them share a real part, and two an imaginary one
        pool = (pool.real[[0, 0, 1]] + 1j * pool.imag[[0, 1, 0]]).astype(dtype)
    left, right = (rng.integers(len(pool), size=operand.shape) for operand in (x, y))
    smaller, larger = sorted([left, right], key=np.size)
    smaller.flat[-1:], larger.flat[-1:] = 0, 1
    smaller.flat[:1] = larger.flat[:1] = 0
    return {"x": pool[left], "y": pool[right]}


def pairs(dtype: str, label: str, values: ArrayLike, const: tuple[str, ...] = ()) -> Case:
    """Each value against each, element by element."""
    pool = np.asarray(values, None if dtype == "string" else dtype)
    operands = {"x": np.repeat(pool, len(pool)), "y": np.tile(pool, len(pool))}
    return Case(words(dtype, label), operands, const=const)


def specials(dtype: str, const: tuple[str, ...] = ()) -> Case:
    """NaN, both infinities and both zeros."""
    if dtype not in COMPLEX:
        return pairs(dtype, "specials", data.specials(dtype), const)
    parts = [(np.nan, 1), (1, np.nan), (np.inf, 1), (1, -np.inf), (0.0, -0.0), (-0.0, 0.0), (1, 1)]
    return pairs(dtype, "specials", [complex(*part) for part in parts], const)


def extremes(dtype: str, const: tuple[str, ...] = ()) -> Case:
    return pairs(dtype, "extremes", data.extremes(dtype), const)


def neighbours(dtype: str, spacing: str = "", const: tuple[str, ...] = ()) -> Case:
    """Floats one step apart, by the steps of `spacing`. No precision can merge those of float16."""
    start: Array = np.array([2.0**-14, 0.1, 1, -3, 1000], spacing or dtype)
    values = np.concatenate([start, np.nextafter(start, np.full_like(start, np.inf))])
    return pairs(dtype, words("neighbours", spacing and f"as_{spacing}"), values, const)


def around(dtype: str, power: int) -> Case:
    """Integers that a narrower type would merge with each other, or wrap round to 0 and 1."""
    return pairs(dtype, f"around_2p{power}", [0, 1, 2**power - 1, 2**power, 2**power + 1])


def same(dtype: str, y: Shape) -> Case:
    operands = {"x": np.full((2, 3), 2, dtype), "y": np.full(y, 2, dtype)}
    return Case(words(dtype, "same", (2, 3), y), operands, const=Y)


def clash(dtype: str, y: Shape, **options: Any) -> Case:
    """With incompatible_shape_error off, shapes that do not broadcast give one False."""
    name = words(dtype, "lenient", "clash", (2, 3), y)
    operands = {"x": np.ones((2, 3), dtype), "y": np.ones(y, dtype)}
    return Case(name, operands, {"shape_error": False}, **options)


def quantised(name: str) -> Case:
    x = np.resize(np.array([-100, 1, 2, 100]).astype(QUANTISED[name]), (3, 9))
    x = x.view([(name, QUANTISED[name])])
    return Case(words(name, (3, 9), (9,)), {"x": x, "y": x[1]})


# The shape of x, with an option of Broadcast or the shape of y.
BROADCASTS: list[tuple[Shape, str | Shape]] = [
    ((), "same"), ((1,), "same"), ((0,), "same"), ((3, 67), "same"), ((7,), "scalar"),
    ((2, 3, 4), "row"), ((), (7,)), ((5, 1), (1, 6)), ((3, 1), (2, 3, 5)), ((2, 0, 3), (1, 3)),
    ((2, 1, 3, 1, 2), (1, 3, 1, 2, 2)), ((2, 2, 2, 2, 2, 3), (2, 1, 3)),
]  # fmt: skip
CROSSED, ROW = dict(shape=(5, 1), y=(1, 6)), dict(shape=(2, 3, 4), y="row")
POWERS = {
    "int16": [8, 11], "uint16": [8, 11, 15], "int32": [8, 11, 16, 24, 30], "uint32": [16, 24, 31],
    "int64": [16, 24, 31, 32, 53], "uint64": [16, 24, 32, 63],
}  # fmt: skip

OP = Op(
    x=Tensor(EVERY_TYPE, values=ties),
    y=Broadcast(),
    shape_error=OneOf(True, False),
    derive=derive,
    picked=[
        # Types and shapes.
        *(dict(shape=(3, 67), dtype=t) for t in ("float32", "int32", "uint8", "bool", "complex64")),
        *(dict(CROSSED, dtype=t) for t in ("float32", "int64", "int8", "string", "bfloat16")),
        dict(CROSSED, dtype="int32", shapes="dynamic"),
        dict(CROSSED, shape_error=False),
        dict(ROW, const=Y),
        dict(shape=(3, 1), y=(2, 3, 5), dtype="float16", const=["x"]),
        dict(shape=(2, 0, 3), y=(1, 3)),
        dict(shape=(), y=(7,)),
        dict(shape=()),
        Case("float32-different-scalars", {"x": np.array(2, "f"), "y": np.array(3, "f")}),
        *(dict(shape=shape, dtype="string") for shape in [(), (3, 4)]),
        clash("float32", (4,)),
        # Data.
        *map(specials, ("float32", "float16", "complex64")),
        specials("float32", Y),
        *map(neighbours, ("float32", "float16", "float64")),
        neighbours("float32", "float16", Y),
        *map(extremes, ("float32", "int8", "int32")),
        *(around(*each) for each in [("int32", 16), ("int32", 24), ("int64", 32)]),
        pairs("string", "utf8", STRINGS),
    ],
    nightly=[
        # The parameter sets of OpenVINO's test_tf_Equal.py. Its NaNs and infinities are `specials`.
        *(
            dict(shape=shape, dtype=dtype, const=Y)
            for shape in [(2, 3), (1, 2, 3, 4)]
            for dtype in ("int32", "int64", "float16", "float32", "float64")
        ),
        *(dict(shape=(2, 3), y="scalar", dtype=dtype, const=Y) for dtype in ("int32", "int64")),
        *(dict(shape=(2, 3, 2), y="row", dtype=dtype, const=Y) for dtype in ("int32", "int64")),
        *(same(dtype, y) for dtype in ("int32", "int64") for y in [(2, 3), ()]),
        *(dict(shape=x, y=y, dtype="string") for x, y in product([(), (1,), (5,)], repeat=2)),
        *(dict(shape=s, dtype="complex64") for s in [(2,), (1, 3), (2, 3, 4), (3, 4, 5, 6)]),
        # Each type in each shape, and as a constant.
        *(dict(shape=x, y=y, dtype=dtype) for dtype in EVERY_TYPE for x, y in BROADCASTS),
        *(dict(CROSSED, dtype=dtype, shapes="dynamic") for dtype in EVERY_TYPE),
        *(dict(ROW, dtype=dtype, const=[name]) for dtype in EVERY_TYPE for name in "xy"),
        *(dict(ROW, dtype=dtype, shapes="unranked") for dtype in ("int32", "string", "complex64")),
        dict(ROW, const="all"),
        *map(quantised, QUANTISED),
        # More shapes.
        *(dict(shape=(size,)) for size in (8, 15, 16, 17, 33, 65, 1025, 100_003)),
        dict(shape=(7,), y="scalar", dtype="bfloat16", const=Y),
        dict(shape=(0,), dtype="string", shapes="dynamic"),
        dict(shape=(1, 0, 1_000_003, 1), y="row", dtype="complex64", const=Y),
        *(dict(shape=(2, 3), y="row", dtype=t, shape_error=False) for t in ("int32", "float32")),
        *(clash(dtype, y) for dtype in ("int32", "float32") for y in [(4,), (3, 2)]),
        clash("float32", (4,), shapes="dynamic"),
        # Data.
        *(specials(dtype, const) for dtype in FLOATS + COMPLEX for const in [(), Y]),
        *map(neighbours, FLOATS),
        *(neighbours(t, "float16", const) for t in ("float32", "float64") for const in [(), Y]),
        *map(extremes, FLOATS + INTEGERS),
        *(extremes(dtype, Y) for dtype in INTEGERS),
        *(around(dtype, power) for dtype, powers in POWERS.items() for power in powers),
        pairs("string", "utf8", STRINGS, Y),
        pairs("float32", "denormals", [0, 1e-40, -1e-40, 2e-40, 1]),
    ],
)

from itertools import product
from typing import Any

import numpy as np
from numpy.random import Generator

from common.core.case import Case, words
from common.core.data import COMPLEX, FLOATS, INTEGERS, NUMBERS, STRINGS, distinct, ties
from common.core.data import extremes as type_extremes
from common.core.data import specials as type_specials
from common.core.tensors import Array, Arrays, Shape
from common.describe import Broadcast, OneOf, Op, Tensor

DTYPES = (*NUMBERS, "bool", "string")
QUANTISED = {"qint8": "i1", "quint8": "u1", "qint16": "i2", "quint16": "u2", "qint32": "i4"}
Y = ("y",)


def name(dtype: str, x: Shape, y: Shape, *more: str | bool) -> str:
    scalars, empty = x == y == (), 0 in x + y
    if dtype == "string":  # OpenVINO's faults with strings depend on these
        spread = x != y and 1 not in (np.prod(x), np.prod(y))
        more += (f"rank{max(len(x), len(y))}", spread and "broadcast")
    return words(dtype, *more, "scalars" if scalars else words(x, y), empty and "empty")


def mixed(dtype: str, x: Shape, y: Shape, label: str = "", **options: Any) -> Case:
    """Three values in both operands. With room for them, some pairs are equal, less and greater."""

    def draw(rng: Generator) -> Arrays:
        pool = distinct(
            rng, "int8" if dtype in QUANTISED else dtype, (2 if dtype == "bool" else 3,)
        )
        if dtype in COMPLEX:  # two of them share a real part, and two an imaginary one
            pool = pool.real[[0, 0, 1]] + 1j * pool.imag[[0, 1, 0]]
        if dtype in QUANTISED:
            pool = pool.astype(QUANTISED[dtype]).view([(dtype, QUANTISED[dtype])])
        while True:
            left, right = rng.integers(len(pool), size=x), rng.integers(len(pool), size=y)
            orders = np.sign(left - right)
            kinds = 2 if min(left.size, right.size) == 1 or dtype == "bool" else 3
            if orders.size < 2 or (
                0 in orders and len(set(orders.flat)) >= min(kinds, orders.size)
            ):
                return {"x": pool[left], "y": pool[right]}

    return Case(name(dtype, x, y, label), draw, **options)


def pairs(dtype: str, label: str, values: Any, **options: Any) -> Case:
    """Each value against each, element by element."""
    pool = np.asarray(values, None if dtype == "string" else dtype)
    operands = {"x": np.repeat(pool, len(pool)), "y": np.tile(pool, len(pool))}
    return Case(words(dtype, label), operands, **options)


def specials(dtype: str, **options: Any) -> Case:
    """NaN, both infinities and both zeros."""
    if dtype not in COMPLEX:
        return pairs(dtype, "specials", type_specials(dtype), **options)
    parts = [(np.nan, 1), (1, np.nan), (np.inf, 1), (1, -np.inf), (0.0, -0.0), (-0.0, 0.0), (1, 1)]
    return pairs(dtype, "specials", [complex(*part) for part in parts], **options)


def extremes(dtype: str, **options: Any) -> Case:
    return pairs(dtype, "extremes", type_extremes(dtype), **options)


def neighbours(dtype: str, spacing: str = "", **options: Any) -> Case:
    """Floats one step apart, by the steps of `spacing`. No precision can merge those of float16."""
    start: Array = np.array([2.0**-14, 0.1, 1, -3, 1000], spacing or dtype)
    values = np.concatenate([start, np.nextafter(start, np.full_like(start, np.inf))])
    return pairs(dtype, words("neighbours", spacing and f"as_{spacing}"), values, **options)


def around(dtype: str, power: int, **options: Any) -> Case:
    """Integers that a narrower type would merge with each other, or wrap round to 0 and 1."""
    values = [0, 1, 2**power - 1, 2**power, 2**power + 1]
    return pairs(dtype, f"around_2p{power}", values, **options)


def lenient(dtype: str, x: Shape, y: Shape, **options: Any) -> Case:
    """With incompatible_shape_error off, shapes that do not broadcast give one False."""
    clash = any(a != b and 1 not in (a, b) for a, b in zip(x[::-1], y[::-1], strict=False))
    if not clash:
        return mixed(dtype, x, y, "lenient", attrs={"shape_error": False}, **options)
    operands = {"x": np.ones(x, dtype), "y": np.ones(y, dtype)}
    return Case(name(dtype, x, y, "lenient", "clash"), operands, {"shape_error": False}, **options)


def uniform(dtype: str, x: Shape, y: Shape, other: int = 2, **options: Any) -> Case:
    operands = {"x": np.full(x, 2).astype(dtype), "y": np.full(y, other).astype(dtype)}
    return Case(name(dtype, x, y, "same" if other == 2 else "different"), operands, **options)


def upstream() -> list[Case]:
    """The parameter sets of OpenVINO's test_tf_Equal.py."""
    whole, real = ("int32", "int64"), ("float16", "float32", "float64")
    nan, inf = np.nan, np.inf
    corners = np.array([
        [1, 1, 1, nan, nan, nan, inf, inf, -inf], [nan, inf, -inf, nan, inf, -inf, inf, -inf, -inf]
    ])  # fmt: skip
    return [
        *(
            mixed(t, s, s, "upstream", const=Y)
            for t in whole + real
            for s in [(2, 3), (1, 2, 3, 4)]
        ),
        *(mixed(t, (2, 3), (), "upstream", const=Y) for t in whole),
        *(mixed(t, (2, 3, 2), (2,), "upstream", const=Y) for t in whole),
        *(uniform(t, (2, 3), y, const=Y) for t in whole for y in [(2, 3), ()]),
        *(
            Case(f"{t}-upstream-specials", dict(zip("xy", corners.astype(t), strict=True)), const=Y)
            for t in real
        ),
        *(mixed("string", x, y, "upstream") for x, y in product([(), (1,), (5,)], repeat=2)),
        *(
            mixed("complex64", s, s, "upstream")
            for s in [(), (2,), (1, 3), (2, 3, 4), (3, 4, 5, 6)]
        ),
    ]


BROADCASTS: list[tuple[Shape, Shape]] = [
    ((), ()), ((7,), ()), ((), (7,)), ((1,), (1,)), ((5, 1), (1, 6)), ((2, 3, 4), (4,)),
    ((3, 1), (2, 3, 5)), ((2, 1, 3, 1, 2), (1, 3, 1, 2, 2)), ((2, 2, 2, 2, 2, 3), (2, 1, 3)),
    ((0,), (0,)), ((2, 0, 3), (1, 3)), ((3, 67), (3, 67)),
]  # fmt: skip
POWERS = {"int16": [8, 11], "uint16": [8, 11, 15], "int32": [8, 11, 16, 24, 30]}
POWERS |= {"uint32": [16, 24, 31], "int64": [16, 24, 31, 32, 53], "uint64": [16, 24, 32, 63]}

OP = Op(
    x=Tensor(DTYPES, values=ties),
    y=Broadcast(),
    shape_error=OneOf(True, False),
    picked=[
        *(mixed(t, (3, 67), (3, 67)) for t in ("float32", "int32", "uint8", "bool", "complex64")),
        *(mixed(t, (5, 1), (1, 6)) for t in ("float32", "int64", "int8", "string", "bfloat16")),
        mixed("float32", (), (7,)),
        mixed("float32", (2, 3, 4), (4,), const=Y),
        mixed("float16", (3, 1), (2, 3, 5), const=("x",)),
        mixed("int32", (5, 1), (1, 6), shapes="dynamic"),
        mixed("float32", (2, 0, 3), (1, 3)),
        mixed("string", (), ()),
        mixed("string", (3, 4), (3, 4)),
        uniform("float32", (), ()),
        uniform("float32", (), (), other=3),
        *(specials(t) for t in ("float32", "float16", "complex64")),
        specials("float32", const=Y),
        *(neighbours(t) for t in ("float32", "float16", "float64")),
        neighbours("float32", "float16", const=Y),
        *(extremes(t) for t in ("float32", "int8", "int32")),
        *(around("int32", power) for power in (16, 24)),
        around("int64", 32),
        pairs("string", "utf8", STRINGS),
        lenient("float32", (5, 1), (1, 6)),
        lenient("float32", (2, 3), (4,)),
    ],
    nightly=[
        *upstream(),
        *(mixed(t, x, y) for t in DTYPES for x, y in BROADCASTS),
        *(mixed(t, (3, 9), (9,)) for t in QUANTISED),
        *(mixed(t, (2, 3, 4), (4,), const=c) for t in DTYPES for c in [("x",), Y]),
        mixed("float32", (2, 3, 4), (4,), const=("x", "y")),
        *(mixed(t, (5, 1), (1, 6), shapes="dynamic") for t in DTYPES),
        *(mixed(t, (2, 3, 4), (4,), shapes="unranked") for t in ("int32", "string", "complex64")),
        *(mixed("float32", (n,), (n,)) for n in (8, 15, 16, 17, 33, 65, 1025, 100_003)),
        *(specials(t, const=c) for t in FLOATS + COMPLEX for c in [(), Y]),
        *(neighbours(t) for t in FLOATS),
        *(neighbours(t, "float16", const=c) for t in ("float32", "float64") for c in [(), Y]),
        *(extremes(t) for t in FLOATS + INTEGERS),
        *(extremes(t, const=Y) for t in INTEGERS),
        *(around(t, power) for t, powers in POWERS.items() for power in powers),
        pairs("string", "utf8", STRINGS, const=Y),
        pairs("float32", "denormals", [0, 1e-40, -1e-40, 2e-40, 1]),
        *(lenient(t, (2, 3), y) for t in ("int32", "float32") for y in [(3,), (4,), (3, 2)]),
        lenient("float32", (2, 3), (4,), shapes="dynamic"),
        mixed("bfloat16", (7,), (), const=Y),
        mixed("string", (0,), (0,), shapes="dynamic"),
        mixed("complex64", (1, 0, 1_000_003, 1), (1,), const=Y),
    ],
)

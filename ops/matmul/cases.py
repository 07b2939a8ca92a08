from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np
from numpy.random import Generator

from common.core.case import Case, words
from common.core.data import COMPLEX, FLOATS, INTEGERS, Fill, extremes, fractions
from common.core.tensors import Array, Arrays, Shape
from common.describe import Choice, OneOf, Op, Tensor, require

KINDS = ("rank2", "batch_v1", "batch_v2", "batch_v3")
FLIPS = ("", "a", "b", "ab")
DTYPES = (*FLOATS, "int32", "int64", *COMPLEX)  # TensorFlow also takes int16 in V2 and V3
A, B = ("a",), ("b",)


def whole(rng: Generator, dtype: str, shape: Shape) -> Array:
    """Small enough that f16 holds every partial sum of a short product."""
    return rng.choice([1, 2, 3, 5] if "uint" in dtype else [-5, -3, -2, 1, 2, 4], shape).astype(
        dtype
    )


def signs(rng: Generator, dtype: str, shape: Shape) -> Array:
    """With nothing to round, one lost term shows however long the sum is."""
    return rng.choice([-1, 1], shape).astype(dtype)


def positive(rng: Generator, dtype: str, shape: Shape) -> Array:
    """No term cancels another, so the bound is at its tightest against the result."""
    return np.abs(fractions(rng, dtype, shape))


def scaled(rng: Generator, dtype: str, shape: Shape) -> Array:
    """Small elements beside large ones, which a bound for the whole matrix would overlook."""
    scales = 2.0 ** rng.integers(-6, 4, (*shape[:-1], 1))
    return np.asarray(fractions(rng, "float64", shape) * scales).astype(dtype)


def large(rng: Generator, dtype: str, shape: Shape) -> Array:
    """Products pass the range of an 8-bit type, or else 2**24, where float32 stops being exact."""
    if dtype in ("int8", "uint8"):
        return rng.integers(100, 128, shape).astype(dtype)
    return np.asarray(2 * rng.integers(4000, 5000, shape) + 1, dtype)


def specials(rng: Generator, dtype: str, shape: Shape) -> Array:
    """A NaN or an infinity in three of the rows, and none in the rest."""
    matrix = whole(rng, dtype, shape)
    matrix[..., [0, 1, 2], [0, 1, 2]] = np.nan, np.inf, -np.inf
    return matrix


def name(kind: str, dtype: str, a: Shape, b: Shape, flip: str, *more: str | bool) -> str:
    inner = a[-2] if "a" in flip else a[-1]
    marks = {
        f"flip_{flip}": flip,
        "no_terms": inner == 0,
        "empty": inner > 0 and 0 in a + b,
        "no_batch": 0 in a[:-2] + b[:-2],
    }
    return words(kind, dtype, a, b, *(mark for mark, holds in marks.items() if holds), *more)


def case(
    kind: str, dtype: str, a: Shape, b: Shape, flip: str = "", fill: Fill | None = None,
    b_dtype: str = "", out: str = "", grad: bool = False, label: str = "", **options: Any,
) -> Case:  # fmt: skip
    """Shapes are given as they are multiplied; a flipped operand is stored the other way round."""
    a, b = ((*s[:-2], s[-1], s[-2]) if side in flip else s for side, s in [("a", a), ("b", b)])
    data = fill or (whole if dtype in INTEGERS else fractions)

    def draw(rng: Generator) -> Arrays:
        return {"a": data(rng, dtype, a), "b": data(rng, b_dtype or dtype, b)}

    attrs = dict(kind=kind, flip_a="a" in flip, flip_b="b" in flip, grad=grad, out=out or None)
    more = [b_dtype and f"by_{b_dtype}", out and f"to_{out}", fill.__name__ if fill else "", label]
    title = name(kind, dtype, a, b, flip, *more, grad and "grad")
    return Case(title, draw, attrs, exact=data is signs, **options)


def limits(dtype: str) -> Case:
    """The ends of the type's range, times the identity: nothing overflows and nothing rounds."""
    operands = {"a": extremes(dtype).reshape(-1, 1), "b": np.eye(1, 2, dtype=dtype)}
    return Case(words("rank2", dtype, "extremes"), operands, exact=True)


def upstream() -> list[Case]:
    """The parameter sets of OpenVINO's test_tf_MatMul.py that TensorFlow accepts."""
    shapes = [((2, 4, 4), (2, 4, 4)), ((2, 3, 4, 4), (4, 4)), ((2, 3, 4, 4), (2, 3, 4, 4))]
    return [
        case(kind, "float32", a, b, flip, label="upstream")
        for kind, (a, b), flip in product(KINDS[1:], shapes, FLIPS)
        if kind != "batch_v1" or len(a) == len(b)
    ]


def plain(kind: str, dtype: str, flip: str = "", **options: Any) -> Case:
    batch = () if kind == "rank2" else (2,)
    return case(kind, dtype, (*batch, 3, 5), (*batch, 5, 4), flip, **options)


def sized(m: int, k: int, n: int, flip: str = "", dtype: str = "float32", **options: Any) -> Case:
    return case("rank2", dtype, (m, k), (k, n), flip, **options)


SIZES = [
    (1, 1, 1), (1, 7, 1), (6, 1, 5), (1, 33, 17), (17, 33, 1), (4, 4, 4), (16, 16, 16),
    (17, 31, 33), (65, 129, 67), (130, 70, 260), (2, 1000, 3),
]  # fmt: skip
EMPTY = [(0, 3, 4), (2, 3, 0), (2, 0, 3), (0, 0, 0)]
BATCHES: list[tuple[Shape, Shape]] = [
    ((2,), ()), ((), (3,)), ((1,), (3,)), ((2, 1), (1, 3)), ((2, 3), (3,)), ((2, 1, 2), (3, 1)),
    ((2, 1, 2, 2), (1, 3, 1, 2)), ((0,), (1,)),
]  # fmt: skip
MIXED = [(a, b, "int32") for a, b in product(("int8", "uint8"), repeat=2)]
MIXED += [(a, "bfloat16", "bfloat16") for a in ("int8", "uint8")]
MIXED += [("bfloat16", b, "bfloat16") for b in ("int8", "uint8")]


def derive(
    draw: Callable[[Shape], Array], a: Array, dtype: str, kind: str, columns: int | str,
    b_batch: str, flip_a: bool, flip_b: bool,
) -> Arrays:  # fmt: skip
    require(kind != "rank2" or a.ndim == 2)
    require(kind in KINDS[2:] or (b_batch == "same" and dtype != "int16"))
    require((kind, dtype) != ("batch_v3", "float16"))
    batch = {"same": a.shape[:-2], "none": (), "ones": (1,) * (a.ndim - 2)}[b_batch]
    b = draw((*batch, a.shape[-1], a.shape[-2] if columns == "as_rows" else int(columns)))
    return {"a": a.swapaxes(-1, -2) if flip_a else a, "b": b.swapaxes(-1, -2) if flip_b else b}


OP = Op(
    a=Tensor((*DTYPES, "int16"), shapes=[(2, 3, 5), (17, 31), (2, 2, 3, 5), (1, 1)]),
    kind=OneOf("batch_v2", "rank2", "batch_v1", "batch_v3"),
    columns=Choice(4, 1, "as_rows"),
    b_batch=Choice("same", "none", "ones"),
    flip_a=OneOf(False, True),
    flip_b=OneOf(False, True),
    derive=derive,
    rounds=True,
    picked=[
        *(plain("rank2", "float32", flip) for flip in FLIPS),
        *(plain(kind, "float32", flip) for kind in KINDS[1:] for flip in ("a", "b")),
        case("batch_v2", "float32", (2, 4, 4), (2, 4, 4), "ab"),
        case("batch_v2", "float32", (2, 1, 3, 5), (1, 3, 5, 4)),
        case("batch_v2", "float32", (2, 3, 5), (5, 4), const=B),
        *(plain("rank2", t) for t in ("float16", "float64", "bfloat16", "int32", "int64")),
        plain("rank2", "complex64", "a"),
        plain("batch_v2", "complex64", "b"),
        plain("rank2", "float32", const=A),
        plain("rank2", "float32", "b", const=B),
        plain("batch_v2", "float32", "a", shapes="dynamic"),
        sized(6, 1, 5),
        sized(1, 33, 17, const=B),
        sized(17, 31, 33, fill=scaled),
        sized(65, 129, 67),
        sized(4, 4, 4, fill=positive),
        sized(3, 4099, 5, fill=signs),
        sized(3, 4099, 5, "b", fill=signs, const=B),
        sized(2, 1000, 3, fill=positive),
        sized(5, 4, 5, fill=specials),
        sized(3, 5, 4, dtype="int32", fill=large),
        sized(0, 3, 4),
        sized(2, 0, 3),
        sized(2, 0, 3, const=B),
        plain("batch_v3", "int8", b_dtype="uint8", out="int32"),
        plain("batch_v3", "int8", b_dtype="int8", out="int32", fill=large),
        limits("float32"),
        dict(shape=(2, 3, 2, 3, 5)),
    ],
    nightly=[
        *upstream(),
        *(
            plain(kind, t, flip)
            for kind, t, flip in product(KINDS, DTYPES, FLIPS)
            if (kind, t) != ("batch_v3", "float16") and (flip in ("", "ab") or t in COMPLEX)
        ),
        *(sized(*size, flip, const=c) for size in SIZES for flip in FLIPS for c in [(), B]),
        *(sized(*size, const=c) for size in EMPTY for c in [(), A, B]),
        *(sized(*size, shapes="dynamic") for size in EMPTY + SIZES[:5]),
        *(
            case(kind, "float32", (*a, 3, 5), (*b, 5, 4), flip)
            for kind, (a, b), flip in product(KINDS[2:], BATCHES, ("", "ab"))
        ),
        *(case("batch_v2", "float32", (*a, 3, 5), (*b, 5, 4), const=B) for a, b in BATCHES),
        *(case(kind, "float32", (3, 5), (5, 4)) for kind in KINDS[1:]),
        *(plain(kind, "float32", grad=True) for kind in KINDS),
        *(plain(k, "float32", "b", shapes=s) for k in KINDS for s in ("dynamic", "unranked")),
        *(plain("rank2", t, const=c) for t in DTYPES for c in [A, B]),
        plain("rank2", "float32", const=A + B),
        *(plain("batch_v3", a, b_dtype=b, out=out) for a, b, out in MIXED),
        plain("batch_v3", "uint8", b_dtype="uint8", out="int32", fill=large),
        *(sized(*size, "a", const=c) for size in EMPTY[:3] for c in [(), B]),
        *(sized(2, 3, 0, dtype="int32", const=B, shapes=s) for s in ("static", "dynamic")),
        *(
            case("batch_v2", "float32", (*a, 3, 5), (*b, 5, 4), const=B, shapes="dynamic")
            for a, b in [((), (2,)), ((1,), (2,)), ((2,), ()), ((), (0,))]
        ),
        sized(1, 1, 1, dtype="bfloat16", const=B),
        *(sized(1, 1, 0, dtype="bfloat16", const=c) for c in [(), A, B]),
        *(sized(17, 31, 33, dtype=t) for t in DTYPES),
        *(sized(3, 20_001, 5, flip, fill=signs) for flip in FLIPS),
        *(sized(5, 4, 5, dtype=t, fill=specials) for t in FLOATS),
        *(sized(3, 5, 4, dtype=t, fill=large) for t in ("int32", "int64")),
        *(plain(kind, "int16", flip) for kind in KINDS[2:] for flip in ("", "ab")),
        plain("batch_v2", "int16", fill=large),
        *(limits(t) for t in (*FLOATS, "int32", "int64")),
    ],
)

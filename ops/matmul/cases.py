from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np
from numpy.random import Generator

from common.core.case import Case, words
from common.core.data import COMPLEX, FLOATS, Fill, extremes, fractions
from common.core.tensors import Array, Arrays, Shape
from common.describe import Choice, OneOf, Op, Tensor, require
from ops.matmul.fills import large, positive, scaled, signs, specials, whole

DTYPES = (*FLOATS, "int32", "int64", *COMPLEX)
BROADCASTING = ("batch_v2", "batch_v3")  # only these stretch a batch, or take int16
BATCHED = ("batch_v1", *BROADCASTING)
KINDS = ("rank2", *BATCHED)


def derive(
    draw: Callable[[Shape], Array], a: Array, dtype: str, kind: str, columns: int | str,
    b_batch: str | Shape, flip_a: bool, flip_b: bool,
) -> Arrays:  # fmt: skip
    """Shapes are those that are multiplied. A flipped operand is stored the other way round."""
    require(kind != "rank2" or a.ndim == 2)
    require(kind in BROADCASTING or (b_batch == "same" and dtype != "int16"))
    require((kind, dtype) != ("batch_v3", "float16"))
    if isinstance(b_batch, str):
        b_batch = {"same": a.shape[:-2], "none": (), "ones": (1,) * (a.ndim - 2)}[b_batch]
    rows, terms = a.shape[-2:]
    b = draw((*b_batch, terms, rows if columns == "as_rows" else int(columns)))
    return {"a": a.swapaxes(-1, -2) if flip_a else a, "b": b.swapaxes(-1, -2) if flip_b else b}


def sized(rows: int, terms: int, columns: int, **choices: Any) -> dict[str, Any]:
    return dict(kind="rank2", shape=(rows, terms), columns=columns, **choices)


def small(kind: str, **choices: Any) -> dict[str, Any]:
    return dict(kind=kind, shape=(3, 5) if kind == "rank2" else (2, 3, 5), **choices)


def filled(
    fill: Fill, a: Shape, b: Shape, dtype: str = "float32", flip: str = "",
    const: tuple[str, ...] = (), label: str = "",
) -> Case:  # fmt: skip
    """Both operands from one fill. `flip` names those that are stored the other way round."""
    a, b = ((*s[:-2], s[-1], s[-2]) if name in flip else s for name, s in [("a", a), ("b", b)])
    kind = "rank2" if len(a) == 2 else "batch_v2"
    return Case(
        words(kind, dtype, a, b, flip and f"flip_{flip}", label or fill.__name__),
        lambda rng: {"a": fill(rng, dtype, a), "b": fill(rng, dtype, b)},
        dict(kind=kind, flip_a="a" in flip, flip_b="b" in flip),
        const,
        exact=fill is signs,
    )


def mixed(a: str, b: str, out: str, fill: Fill = whole) -> Case:
    """BatchMatMulV3 has a type for each operand, and a third for the product."""

    def draw(rng: Generator) -> Arrays:
        return {"a": fill(rng, a, (2, 3, 5)), "b": fill(rng, b, (2, 5, 4))}

    name = words("batch_v3", a, "2x3x5-2x5x4", f"by_{b}", f"to_{out}", fill is large and "large")
    return Case(name, draw, dict(kind="batch_v3", out=out))


def limits(dtype: str) -> Case:
    """The ends of the type's range, times the identity: nothing overflows and nothing rounds."""
    operands = {"a": extremes(dtype).reshape(-1, 1), "b": np.eye(1, 2, dtype=dtype)}
    return Case(words("rank2", dtype, "extremes"), operands, exact=True)


def gradient(kind: str) -> Case:
    """With grad_a and grad_b, which are only hints."""

    def draw(rng: Generator) -> Arrays:
        a = fractions(rng, "float32", small(kind)["shape"])
        return {"a": a, "b": fractions(rng, "float32", (*a.shape[:-2], 5, 4))}

    return Case(words(kind, "float32", "grad"), draw, dict(kind=kind, grad=True))


def pruned(terms: int) -> Case:
    """Half of the weights are 0, in runs of four, and so are all of one output's."""

    def draw(rng: Generator) -> Arrays:
        kept = np.repeat(rng.permutation(6 * terms).reshape(6, terms) % 2 == 0, 4, axis=1)[
            :, :terms
        ]
        kept[2] = False
        weights = np.where(kept, fractions(rng, "float32", (6, terms)), np.float32(0))
        return {"a": fractions(rng, "float32", (3, terms)), "b": weights}

    return Case(words("rank2", "float32", (3, terms), "pruned"), draw, dict(flip_b=True), ("b",))


FLIPS = [dict(flip_a=a, flip_b=b) for a, b in product((False, True), repeat=2)]
NEITHER_OR_BOTH = [FLIPS[0], FLIPS[-1]]
SIZES = [
    (1, 1, 1), (1, 7, 1), (6, 1, 5), (1, 33, 17), (17, 33, 1), (4, 4, 4), (16, 16, 16),
    (17, 31, 33), (65, 129, 67), (130, 70, 260), (2, 1000, 3),
]  # fmt: skip
EMPTY = [(0, 3, 4), (2, 3, 0), (2, 0, 3), (0, 0, 0)]
BATCHES: list[tuple[Shape, Shape]] = [
    ((2,), ()), ((), (3,)), ((1,), (3,)), ((2, 1), (1, 3)), ((2, 3), (3,)), ((2, 1, 2), (3, 1)),
    ((2, 1, 2, 2), (1, 3, 1, 2)), ((0,), (1,)),
]  # fmt: skip
BYTES = ("int8", "uint8")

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
        # Flips, also of squares, whose shapes fit even if a flip is ignored.
        *(small("rank2", **flips) for flips in FLIPS),
        *(small(kind, **flips) for kind in BATCHED for flips in FLIPS[1:3]),
        dict(shape=(2, 4, 4), flip_a=True, flip_b=True),
        dict(flip_a=True, shapes="dynamic"),
        # Batches.
        dict(shape=(2, 1, 3, 5), b_batch=(1, 3)),
        *(dict(shape=shape) for shape in [(2, 3, 2, 3, 5), (2, 3, 67)]),
        *(dict(b_batch="none", const=const) for const in [[], ["b"]]),
        # Types.
        *(small("rank2", dtype=dtype) for dtype in (*FLOATS, "int32", "int64")),
        small("rank2", dtype="complex64", flip_a=True),
        dict(dtype="complex64", flip_b=True),
        mixed("int8", "uint8", "int32"),
        mixed("int8", "int8", "int32", large),
        # Constant weights have kernels of their own, and so have some sizes.
        small("rank2", const=["a"]),
        small("rank2", flip_b=True, const=["b"]),
        sized(1, 33, 17, const=["b"]),
        sized(2, 0, 3, const=["b"]),
        *(sized(*size) for size in [(6, 1, 5), (65, 129, 67), (0, 3, 4), (2, 0, 3)]),
        # Data.
        filled(scaled, (17, 31), (31, 33)),
        filled(positive, (4, 4), (4, 4)),
        filled(positive, (2, 1000), (1000, 3)),
        filled(signs, (3, 4099), (4099, 5)),
        filled(signs, (3, 4099), (4099, 5), flip="b", const=("b",)),
        filled(specials, (5, 4), (4, 5)),
        filled(large, (3, 5), (5, 4), "int32"),
        limits("float32"),
    ],
    written=[pruned(16), pruned(19)],
    nightly=[
        # The parameter sets of OpenVINO's test_tf_MatMul.py that TensorFlow accepts.
        *(
            dict(kind=kind, shape=shape, **flips)
            for kind, shape, flips in product(BATCHED, [(2, 4, 4), (2, 3, 4, 4)], FLIPS)
        ),
        *(
            dict(kind=kind, shape=(2, 3, 4, 4), b_batch="none", **flips)
            for kind, flips in product(BROADCASTING, FLIPS)
        ),
        # Each kind in each type. To flip a complex batch also conjugates it.
        *(
            small(kind, dtype=dtype, **flips)
            for kind, dtype in [*product(KINDS, DTYPES), *product(BROADCASTING, ["int16"])]
            for flips in (FLIPS if dtype in COMPLEX else NEITHER_OR_BOTH)
            if (kind, dtype) != ("batch_v3", "float16")
        ),
        *(mixed(a, b, "int32") for a, b in product(BYTES, BYTES)),
        *(mixed(byte, "bfloat16", "bfloat16") for byte in BYTES),
        *(mixed("bfloat16", byte, "bfloat16") for byte in BYTES),
        *map(gradient, KINDS),
        *(small(k, flip_b=True, shapes=s) for k in KINDS for s in ("dynamic", "unranked")),
        # Sizes, and constants.
        *(sized(*size, const=c, **flips) for size, c, flips in product(SIZES, [[], ["b"]], FLIPS)),
        *(sized(*size, shapes="dynamic") for size in EMPTY + SIZES[:5]),
        *(sized(17, 31, 33, dtype=dtype) for dtype in DTYPES),
        *(small("rank2", dtype=dtype, const=[name]) for dtype in DTYPES for name in "ab"),
        small("rank2", const="all"),
        sized(1, 1, 1, dtype="bfloat16", const=["b"]),
        # Empty operands.
        *(sized(*size, const=c) for size in EMPTY for c in [[], ["a"], ["b"]]),
        *(sized(*size, flip_a=True, const=c) for size in EMPTY[:3] for c in [[], ["b"]]),
        *(sized(2, 3, 0, dtype="int32", const=["b"], shapes=s) for s in ("static", "dynamic")),
        *(sized(1, 1, 0, dtype="bfloat16", const=c) for c in [[], ["a"], ["b"]]),
        # Batches.
        *(dict(kind=kind, shape=(3, 5)) for kind in BATCHED),
        *(
            dict(kind=kind, shape=(*a, 3, 5), b_batch=b, **flips)
            for kind, (a, b), flips in product(BROADCASTING, BATCHES, NEITHER_OR_BOTH)
        ),
        *(dict(shape=(*a, 3, 5), b_batch=b, const=["b"]) for a, b in BATCHES),
        *(
            dict(shape=(*a, 3, 5), b_batch=b, const=["b"], shapes="dynamic")
            for a, b in [((), (2,)), ((1,), (2,)), ((2,), ()), ((), (0,))]
        ),
        # Data.
        *(filled(signs, (3, 20_001), (20_001, 5), flip=flip) for flip in ("", "a", "b", "ab")),
        *(filled(specials, (5, 4), (4, 5), dtype) for dtype in FLOATS),
        filled(large, (3, 5), (5, 4), "int64"),
        filled(large, (2, 3, 5), (2, 5, 4), "int16"),
        mixed("uint8", "uint8", "int32", large),
        *map(limits, (*FLOATS, "int32", "int64")),
    ],
)

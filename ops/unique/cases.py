import numpy as np
from numpy.random import Generator

from common.core.case import Case
from common.core.data import REALS, distinct
from common.core.tensors import Array, Shape
from common.describe import OneOf, Op, Tensor, require


def repeating(rng: Generator, dtype: str, shape: Shape) -> Array:
    return np.asarray(rng.choice(distinct(rng, dtype, (shape[0] // 2 + 1,)), shape))


def derive(dtype: str, values: str, op: str, only: str | None) -> None:
    require(op == "UniqueWithCounts" or only != "count")
    # TensorFlow hashes the bits of a 16-bit float, so whether 0 meets -0 is left to chance.
    require(dtype not in ("float16", "bfloat16") or values != "specials")


OP = Op(
    x=Tensor(
        (*REALS, "bool", "string"),
        shapes=[(20,), (1,), (67,), (1001,), (0,)],
        values=repeating,
        families={"distinct": distinct},
    ),
    op=OneOf("Unique", "UniqueWithCounts"),
    out_idx=OneOf("int32", "int64"),
    derive=derive,
    outputs=["y", "idx", "count"],
    picked=[
        dict(op="UniqueWithCounts", only="count"),
        dict(op="UniqueWithCounts", shape=(67,), dtype="int32", out_idx="int64"),
        dict(op="UniqueWithCounts", shapes="resized"),
        dict(op="UniqueWithCounts", values="specials"),
        Case("all_equal", {"x": np.full(300, 2.5, np.float32)}, {"op": "UniqueWithCounts"}),
        Case("zeros_are_equal", {"x": np.array([-0.0, 1, 0, -0.0], np.float32)}),
    ],
    nightly=[Case("nans_differ", {"x": np.array([np.nan, 1, np.nan, 1], np.float32)})],
    bench=[dict(shape=(16384,), dtype="int64")],
)

from typing import Any

import numpy as np
from numpy.random import Generator

from common.core.data import FLOATS, Fill, ties
from common.core.tensors import Array, Shape
from common.describe import Choice, OneOf, Op, Tensor, require


def shifted(by: float) -> Fill:
    """Adding to every logit changes no probability."""
    return lambda rng, dtype, shape: (ties(rng, dtype, shape) + by).astype(dtype)


def keeping(count: int) -> Fill:
    """As top-k sampling leaves the logits: all others are minus infinity."""

    def fill(rng: Generator, dtype: str, shape: Shape) -> Array:
        kept = rng.random(shape).argsort() < count
        return np.where(kept, ties(rng, dtype, shape), -np.inf).astype(dtype)

    return fill


def derive(logits: Array, values: str, count: int) -> dict[str, Any]:
    require(logits.shape[1] and values not in ("specials", "infinities"))  # no distribution
    return {"num_samples": np.int32(count)}


FAMILIES = dict(masked=keeping(3), certain=keeping(1), high=shifted(100), low=shifted(-200))

OP = Op(
    logits=Tensor(FLOATS, rank=(2, 2), values=shifted(0), families=FAMILIES),
    count=Choice(10_000, 1),
    output_dtype=OneOf("int64", "int32"),
    seed=OneOf(0),
    seed2=OneOf(0),
    derive=derive,
    const=["num_samples"],
    picked=[
        dict(seed=7, seed2=42, count=20),
        dict(shapes="resized"),
        dict(values="fractions", const="rest", shape=(67, 5), output_dtype="int32"),
        dict(count=1, values="certain"),
        # Only where one class is certain does a single wrong draw show.
        dict(count=1, values="certain", shape=(5, 67), output_dtype="int32"),
    ],
    nightly=[dict(count=0)],
    bench=[dict(shape=(8, 30522), count=1)],
)

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

from common.core.case import Case
from common.core.data import EVERY_TYPE, INDEX_TYPES, indices, scattered
from common.core.tensors import Array, Arrays, Shape
from common.describe import Choice, OneOf, Op, Tensor, require

PAST_INT32: Arrays = {
    "indices": np.array([2**32 + 1, 1], np.int64),
    "depth": np.array(2, np.int32),
    "on": np.array(1, np.float32),
    "off": np.array(0, np.float32),
}


def derive(
    rng: Generator, draw: Callable[[Shape], Array], like: Array, values: str, classes: int,
    outside: bool, index: str, axis: int,
) -> dict[str, Any]:  # fmt: skip
    require(axis <= like.ndim)
    drawn = indices(rng, classes, like.shape, "int64")
    if outside and drawn.size:
        scattered(rng, drawn, np.array([-1, classes, -classes, classes + 1, -classes - 1]))
    marks = draw((2,)) if values == "ordinary" or not like.size else like.ravel()[[-1, 0]]
    return {
        "like": None,
        "indices": drawn.astype(index),
        "depth": np.int32(classes),
        "on": marks[:1].reshape(()),
        "off": marks[1:].reshape(()),
    }


OP = Op(
    like=Tensor(EVERY_TYPE, rank=(0, 4)),  # the shape of the indices, and the type of on and off
    classes=Choice(6, 1, 67),
    outside=Choice(False, True),  # an index below 0 or past the depth turns nothing on
    index=Choice(*INDEX_TYPES),
    axis=OneOf(-1, 0, 1, 2),
    derive=derive,
    const=["depth", "on", "off"],
    picked=[dict(outside=True), dict(shape=(4, 4), classes=4, axis=0)],
    nightly=[
        dict(classes=0),
        dict(axis=3),
        dict(classes=300, index="uint8"),
        dict(classes=300, index="int8", outside=True),
        dict(outside=True, const="all"),
        dict(const=["depth"]),
        dict(outside=True, index="int64", axis=1, dtype="int32"),
        Case("past_int32", PAST_INT32, const=("depth", "on", "off")),
    ],
    bench=[dict(shape=(8, 384), classes=1000)],
)

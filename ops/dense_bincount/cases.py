import numpy as np
from numpy.random import Generator

from common.core.data import INDEX_TYPES, indices
from common.core.tensors import Array, Arrays
from common.describe import Choice, OneOf, Op, Tensor


def derive(rng: Generator, weights: Array, weighted: bool, size: int, index: str) -> Arrays:
    return {
        "weights": weights if weighted else np.zeros(0, weights.dtype),  # each id then counts 1
        "ids": indices(rng, 8, weights.shape, index),
        "size": np.array(size, index),
    }


OP = Op(
    weights=Tensor(("float32", "float64", *INDEX_TYPES), shapes=[(3, 9), (67,), (1, 1)]),
    weighted=Choice(True, False),
    size=Choice(6, 67),  # an id that has no bin is left out
    index=Choice(*INDEX_TYPES),
    binary_output=OneOf(False, True),
    derive=derive,
    const=["size"],
    rounds=True,
    picked=[  # as Keras's CategoryEncoding has it
        dict(weighted=False, binary_output=True, const=["weights", "size"], shapes="resized")
    ],
    nightly=[dict(weighted=False, shapes="dynamic"), dict(shape=(3, 0))],
)

import numpy as np
from numpy.random import Generator

from common.core.data import INDEX_TYPES, indices
from common.core.tensors import Array, Arrays
from common.describe import Choice, Op, Tensor


def derive(rng: Generator, weights: Array, weighted: bool, size: int, id_limit: int) -> Arrays:
    return {
        "weights": weights if weighted else np.zeros(0, weights.dtype),  # each id then counts 1
        "ids": indices(rng, id_limit, weights.shape),
        "size": np.array(size, "int32"),
    }


OP = Op(
    weights=Tensor(("float32", "float64", *INDEX_TYPES), rank=(0, 3)),
    weighted=Choice(True, False),
    size=Choice(6, 1, 67),
    id_limit=Choice(6, 7, 100),  # an id that has no bin is left out
    derive=derive,
    const=["size"],
    rounds=True,
    picked=[dict(weighted=False, dtype="int32", const=["weights", "size"]), dict(shape=(3, 4, 67))],
    nightly=[
        dict(size=0),
        dict(shape=(5000,), weighted=False, size=1, id_limit=1),
        dict(shape=(1,), weighted=False, shapes="dynamic"),
    ],
    bench=[dict(shape=(224, 224), size=256, id_limit=256, weighted=False)],  # a histogram
)

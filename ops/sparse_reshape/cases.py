import numpy as np
from numpy.random import Generator

from common.core.tensors import Array, Arrays, Shape
from common.describe import Choice, OneOf, Op, Tensor, require
from common.describe.places import in_order, places


def derive(
    rng: Generator, indices: Array, dtype: str, values: str, grid: Shape, into: str
) -> Arrays:
    require(values == "ordinary")
    ways = {
        "matrix": (-1, grid[-1]),
        "vector": (-1,),
        "reversed": grid[::-1],
        "same": grid,
        "more_axes": (1, grid[-1], -1, 1),
    }
    return {
        "indices": in_order(places(rng, grid, indices.shape, dtype)),
        "sizes": np.array(grid, "int64"),
        "wanted": np.array(ways[into], "int64"),
    }


OP = Op(
    indices=Tensor(["int64"], shapes=[(9,), (1,), (67,), (0,)]),  # its shape counts the entries
    grid=Choice((3, 4, 5), (60,), (7, 41), (2, 1, 3, 4)),
    into=Choice("matrix", "vector", "reversed", "same", "more_axes"),
    followed=OneOf(True),  # by another op, without which OpenVINO loses the outputs' names
    derive=derive,
    const=["sizes", "wanted"],
    outputs=["places", "new_sizes"],
    picked=[
        dict(grid=(1000, 3001), into="reversed", const="none"),  # sparse tensors are large
        dict(followed=False, const="none"),
        dict(into="same"),
    ],
    nightly=[
        dict(grid=(1000, 3001), into="reversed"),
        dict(grid=(128, 100, 1000), const="none"),
        dict(grid=(1024, 100003), into="same"),
        dict(grid=(0, 5), shape=(0,), into="reversed"),
    ],
    bench=[dict(shape=(8192,), grid=(256, 20, 50))],
)

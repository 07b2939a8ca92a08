import math
from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from common.core.data import NUMBERS
from common.core.tensors import Array, Arrays, Shape
from common.describe import Choice, Op, Tensor
from common.describe.places import places


def derive(
    rng: Generator, draw: Callable[[Shape], Array], dense: Array, share: float, repeats: bool,
    index: str,
) -> Arrays:  # fmt: skip
    count = math.ceil(dense.size * share)
    return {
        "entries": draw((count,)),
        "indices": places(rng, dense.shape, (count,), index, repeats),  # they need no order
        "sizes": np.array(dense.shape, index),
    }


OP = Op(
    dense=Tensor(NUMBERS, rank=(1, 5)),
    share=Choice(0.3, 1),  # of the places that have an entry
    repeats=Choice(False),  # entries of the same place add up
    index=Choice("int64", "int32"),
    derive=derive,
    const=["sizes"],
    rounds=True,
    picked=[dict(repeats=True), dict(share=0), dict(shape=(67, 4, 5))],
    nightly=[dict(repeats=True, dtype="int32"), dict(repeats=True, const="rest")],
    bench=[dict(shape=(384, 3072), share=0.01)],
)

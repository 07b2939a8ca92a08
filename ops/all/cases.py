import numpy as np

from common.core.data import Fill, scattered
from common.describe import Axes, OneOf, Op, Tensor


def true_but(count: int) -> Fill:
    """So few are false that each decides an answer. The last element is one of them."""
    return lambda rng, dtype, shape: scattered(
        rng, np.full(shape, True, dtype), np.full(count, False)
    )


OP = Op(
    x=Tensor(["bool"], values=true_but(3), families={"true": true_but(0), "last": true_but(1)}),
    axes=Axes(),
    keep_dims=OneOf(False, True),
    picked=[
        dict(shape=(2, 1001), values="last"),
        dict(axes=(0, 1, 2), values="true"),
        dict(shape=(3, 0, 5)),  # of nothing, it is true
    ],
    nightly=[
        dict(shape=(), axes=()),
        dict(shape=(1001, 3), axes=0, values="last"),
        dict(shape=(2, 256), values="ties"),
        dict(shape=(2, 7, 7, 19), axes=(1, 2), keep_dims=True),
    ],
)

from common.core.data import NUMBERS, between
from common.describe import Axes, OneOf, Op, Tensor

OP = Op(
    x=Tensor(NUMBERS, families={"positive": between(0.5, 2)}),
    axes=Axes(),
    keep_dims=OneOf(False, True),
    rounds=True,
    picked=[dict(shape=(2, 1001), values="positive")],
    nightly=[dict(shape=(), axes=()), dict(shape=(1001, 3), axes=0), dict(shape=(3, 0, 5))],
)

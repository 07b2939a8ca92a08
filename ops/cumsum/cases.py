from common.core.data import NUMBERS, between
from common.describe import Axis, OneOf, Op, Tensor

OP = Op(
    x=Tensor(NUMBERS, rank=(1, 5), families={"positive": between(0.5, 2)}),
    axis=Axis(),
    exclusive=OneOf(False, True),
    reverse=OneOf(False, True),
    rounds=True,
    picked=[
        dict(exclusive=True),
        dict(reverse=True),
        dict(exclusive=True, reverse=True),
        # Taking each element back off an inclusive sum would go wrong beside a huge one.
        dict(exclusive=True, values="extremes"),
    ],
    nightly=[
        dict(shape=(2, 1001), values="positive"),
        dict(shape=(2, 1001), values="positive", dtype="float16"),
        dict(shape=(3, 1, 5), exclusive=True),
        dict(shape=(3, 0, 5)),
        dict(exclusive=True, reverse=True, values="specials"),
    ],
)

from numpy.random import Generator

from common.core.data import INTEGERS, NUMBERS, distinct, moderate
from common.core.tensors import Array, Shape
from common.describe import Broadcast, Op, Tensor
from common.describe.binary import every_pair, multiples, no_integer_zero, with_constant


def dividends(rng: Generator, dtype: str, shape: Shape) -> Array:
    return (distinct if dtype in INTEGERS else moderate)(rng, dtype, shape)


OP = Op(
    x=Tensor(NUMBERS, values=dividends),
    y=Broadcast(values=moderate),
    derive=no_integer_zero,
    rounds=True,
    # Integers round towards 0.
    picked=[
        every_pair("signs", range(-7, 8), [-3, -2, -1, 1, 2, 3], "int32"),
        every_pair("positive", range(20), [1, 2, 3, 7], "int32"),
        dict(dtype="uint8"),
        with_constant(3),
    ],
    nightly=[
        with_constant(0),
        with_constant(1, name="x"),
        with_constant(3, "int32"),
        multiples("int32"),
        multiples("int32", const=("y",)),
        every_pair("past_2p24", [2**24 + 1, 2**31 - 1], [1, 3, 997], "int32"),
        every_pair("huge_constant", [1e38, -2e38], [3e38], const=("y",)),  # 1 / y underflows
    ],
)

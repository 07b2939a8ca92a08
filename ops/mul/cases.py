from common.core.data import NUMBERS, specials
from common.describe import Broadcast, Op, Tensor
from common.describe.binary import every_pair, with_constant

OP = Op(
    x=Tensor(NUMBERS),
    y=Broadcast(),
    rounds=True,
    picked=[
        with_constant(-1.5),
        with_constant(1, shape=(2, 1)),  # it changes no value, but it does change the shape
        dict(dtype="complex64", y="row"),
    ],
    nightly=[
        *(with_constant(value) for value in (1, -1, 1 + 2**-16, 1e-12)),
        with_constant(0.5, name="x"),
        with_constant(-3, "int32"),
        every_pair("specials_by_zero", specials("float32"), [0], const=("y",)),
        every_pair("past_2p24", [4097, -46339], [4097, 46339], "int32"),
        dict(dtype="complex64", y="higher", const="rest"),
    ],
)

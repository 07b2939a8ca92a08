from common.core.data import NUMBERS
from common.describe import Broadcast, Op, Tensor
from common.describe.binary import every_pair, with_constant

OP = Op(
    x=Tensor(NUMBERS),
    y=Broadcast(),
    rounds=True,
    picked=[with_constant(1.5), with_constant(1, name="x"), dict(dtype="complex64", y="row")],
    nightly=[
        with_constant(0, name="x"),
        with_constant(0, shape=(2, 1)),  # it changes no value, but it does change the shape
        with_constant(1e-12),
        with_constant(3, "int32"),
        with_constant(3, "int32", name="x"),
        # OpenVINO adds the negated constant, which these types cannot hold.
        every_pair("small_constant", [3, 7, 200], [3], "uint8", const=("y",)),
        every_pair("lowest_constant", [-128, -7, -1], [-128], "int8", const=("y",)),
    ],
)

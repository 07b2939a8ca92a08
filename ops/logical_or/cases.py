from common.describe import Broadcast, Op, Tensor
from common.describe.binary import every_pair, with_constant

OP = Op(
    x=Tensor(["bool"]),
    y=Broadcast(),
    # One constant decides the answer and the other changes no value, but both change the shape.
    picked=[
        every_pair("truth_table", [False, True], [False, True], "bool"),
        *(with_constant(value, "bool", shape=(2, 1)) for value in (False, True)),
    ],
    nightly=[with_constant(value, "bool", name) for value in (False, True) for name in "xy"],
)

from common.core.data import EVERY_TYPE
from common.core.tensors import Array, Arrays
from common.describe import OneOf, Op, Tensor, require
from common.describe.windows import laid_out


def derive(x: Array, block_size: int, data_format: str) -> Arrays:
    require(x.shape[1] % block_size == x.shape[2] % block_size == 0)
    return {"x": laid_out(x, data_format)}


OP = Op(
    # Only with several channels does it show whether blocks or channels come first.
    x=Tensor(
        EVERY_TYPE,
        shapes=[(2, 6, 12, 3), (1, 12, 12, 2), (1, 2, 4, 67), (1, 2, 2, 1), (0, 6, 12, 3)],
    ),
    block_size=OneOf(2, 3, 4),
    data_format=OneOf("NHWC", "NCHW"),  # NCHW_VECT_C has no CPU kernel
    derive=derive,
    picked=[dict(shape=(2, 4, 6, 2), data_format="NCHW")],  # which would also pass for NHWC
    bench=[dict(shape=(1, 26, 26, 512))],  # a detector's pass-through layer
)

from common.core.data import EVERY_TYPE
from common.core.tensors import Array, Arrays
from common.describe import OneOf, Op, Tensor, require
from common.describe.windows import laid_out


def derive(x: Array, block_size: int, data_format: str) -> Arrays:
    require(x.shape[-1] % block_size**2 == 0)
    return {"x": laid_out(x, data_format)}


OP = Op(
    # Only with several output channels does it show whether blocks or channels come first.
    x=Tensor(
        EVERY_TYPE,
        shapes=[(2, 3, 2, 36), (1, 2, 3, 144), (1, 2, 2, 268), (1, 1, 1, 4), (0, 3, 2, 36)],
    ),
    block_size=OneOf(2, 3, 4),
    data_format=OneOf("NHWC", "NCHW"),  # NCHW_VECT_C has no CPU kernel
    derive=derive,
    picked=[dict(shape=(2, 3, 4, 8), data_format="NCHW")],  # which would also pass for NHWC
    bench=[dict(shape=(1, 128, 128, 48), block_size=4)],  # super-resolution
)

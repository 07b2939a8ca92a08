from common.core.data import EVERY_TYPE
from common.describe import Broadcast, OneOf, Op, Tensor

OP = Op(
    x=Tensor(EVERY_TYPE),
    beside=Broadcast(options=["same"]),
    # The last value of a short list is repeated, and an empty list stands for zeros.
    listed=OneOf(raw=None, all=1000, three=3, one=1, none=0),
    const=["x"],
    picked=[
        *(dict(dtype=dtype, listed="three") for dtype in ("int64", "float16")),
        dict(shape=(67, 4, 5)),
    ],
    nightly=[dict(dtype=dtype, listed="three") for dtype in EVERY_TYPE],  # each has its own list
)

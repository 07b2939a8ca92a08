import numpy as np

from common.core.case import Case
from common.core.data import NUMBERS, between
from common.describe import Axes, OneOf, Op, Tensor

# The mean of integers is cut towards zero, and must not fall short where it is whole.
QUARTERS = np.array([[total, 0, 0, 0] for total in range(-7, 8)], np.int32)
WHOLE = np.repeat(np.arange(-8, 9, dtype=np.int32)[:, None], 41, axis=1)
ROWS = np.array(1, np.int32)

OP = Op(
    x=Tensor(NUMBERS, families={"positive": between(0.5, 2)}),
    axes=Axes(),
    keep_dims=OneOf(False, True),
    rounds=True,
    picked=[
        dict(shape=(2, 1001), values="positive"),
        dict(shape=(2, 7, 7, 19), axes=(1, 2), keep_dims=True),  # global average pooling
        Case("int32-quarters", {"x": QUARTERS, "axes": ROWS}, const=("axes",)),
        Case("int32-whole", {"x": WHOLE, "axes": ROWS}, const=("axes",)),
    ],
    nightly=[
        dict(shape=(), axes=()),
        dict(shape=(1001, 3), axes=0),
        dict(shape=(3, 0, 5)),  # of nothing, it is NaN
        dict(dtype="int32", const="all"),
        dict(dtype="int32", shape=(2, 7, 7, 19), axes=(1, 2), values="positive"),
        dict(dtype="uint8", shape=(2, 1001)),  # the sum overflows the type, and the mean does not
    ],
    bench=[dict(shape=(8, 56, 56, 64), axes=(1, 2)), dict(shape=(8, 384, 768), axes=(-1,))],
)

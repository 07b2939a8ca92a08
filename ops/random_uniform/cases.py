from common.core.data import FLOATS
from common.describe import OneOf, Op, Tensor
from common.describe.chance import MANY, SEEDS, SIZES, seeded_shape

OP = Op(
    like=Tensor(FLOATS),
    seeds=SEEDS,
    told=SIZES,
    twice=OneOf(False),
    derive=seeded_shape,
    const=["sizes"],
    picked=[
        MANY,
        MANY | dict(twice=True),
        dict(twice=True),
        dict(shape=(1031,), shapes="resized"),
        dict(told="int32"),
    ],
    nightly=[MANY | dict(dtype=dtype) for dtype in FLOATS[1:]],
)

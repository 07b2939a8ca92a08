from common.core.data import FLOATS
from common.describe import Choice, OneOf, Op, Tensor
from common.describe.windows import pooling

OP = Op(
    image=Tensor(FLOATS, shapes=[(2, 7, 8, 3), (1, 6, 5, 67), (1, 1, 1, 1), (0, 7, 8, 3)]),
    window=Choice((3, 3), (2, 2), (1, 1), (2, 5), (7, 8)),
    stride=Choice((2, 2), (1, 1), (3, 1), (4, 5)),
    padding=OneOf("SAME", "VALID"),  # padding does not count towards a mean
    data_format=OneOf("NHWC", "NCHW"),
    derive=pooling,
    rounds=True,
    picked=[
        dict(window=(2, 2), padding="VALID"),  # the last row is left over
        dict(window=(2, 5), stride=(3, 1), data_format="NCHW"),
        dict(window=(7, 8), padding="VALID"),  # global
        dict(window=(7, 8), stride=(1, 1)),  # as large as the image, but not global
        dict(window=(9, 12)),
    ],
    nightly=[
        dict(window=(7, 8), stride=(7, 8)),
        dict(window=(1, 8), stride=(1, 1), padding="VALID"),
    ],
    bench=[dict(shape=(1, 35, 35, 256), stride=(1, 1))],
)

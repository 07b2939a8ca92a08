from common.core.data import EVERY_TYPE
from common.describe import Op, Tensor

# A complex tensor has one more axis inside OpenVINO.
OP = Op(
    x=Tensor(EVERY_TYPE),
    picked=[dict(dtype="complex64")],
    written=[{}, dict(shape=()), dict(dtype="int32", shape=(2, 1, 3, 1, 2))],
)

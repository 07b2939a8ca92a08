from common.core.data import EVERY_TYPE
from common.describe import Op, Tensor

# A complex tensor has one more axis inside OpenVINO.
OP = Op(x=Tensor(EVERY_TYPE), picked=[dict(dtype="complex64")])

from common.core.data import NUMBERS
from common.describe import Op, Tensor

OP = Op(x=Tensor((*NUMBERS, "bool")), picked=[dict(dtype="bool"), dict(dtype="complex64")])

from common.core.data import FLOATS
from common.describe import Op, Tensor

OP = Op(x=Tensor(FLOATS), rounds=True, nightly=[dict(shape=(70, 1001))])

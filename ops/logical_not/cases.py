from common.describe import Op, Tensor

OP = Op(x=Tensor(["bool"]))

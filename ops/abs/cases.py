from common.core.data import FLOATS, SIGNED
from common.describe import Op, Tensor

OP = Op(x=Tensor(FLOATS + SIGNED))  # complex numbers have ComplexAbs

from common.core.data import NUMBERS
from common.describe import Op, Tensor

OP = Op(diagonal=Tensor((*NUMBERS, "bool"), rank=(1, 5)), bench=[dict(shape=(32, 128))])

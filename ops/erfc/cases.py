from common.core.data import FLOATS, between
from common.describe import Op, Tensor
from common.describe.unary import sizes

OP = Op(
    # The tail is what the op is for. It is kept apart, so that a failure there hides nothing else.
    x=Tensor(FLOATS, values=between(-4, 1.5), families={"tail": sizes(1.5, 9, signs=(1,))}),
    rounds=True,
)

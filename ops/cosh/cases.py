from common.core.case import Case
from common.core.data import COMPLEX, FLOATS, wide
from common.describe import Op, Tensor
from common.describe.unary import around, sizes

OP = Op(
    x=Tensor(FLOATS + COMPLEX, values=wide, families={"far": sizes(5, 88)}),
    rounds=True,
    # The answer is finite up to 89.41, though exp(x) overflows from 88.72.
    picked=[Case("ends_of_range", {"x": around(88.5, 89, 89.4, 89.5)})],
)

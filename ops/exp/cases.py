import numpy as np

from common.core.case import Case
from common.core.data import COMPLEX, FLOATS, wide
from common.describe import Op, Tensor
from common.describe.unary import sizes

# The last finite answer is at 88.72, and the last normal one at -87.33.
ENDS = np.array([88, 88.3, 88.5, 88.7, 88.8, 100, -87, -88, -104, -200], np.float32)

OP = Op(
    x=Tensor(FLOATS + COMPLEX, values=wide, families={"far": sizes(5, 80)}),
    rounds=True,
    picked=[Case("ends_of_range", {"x": ENDS})],
)

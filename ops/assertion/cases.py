import numpy as np

from common.core.data import EVERY_TYPE
from common.describe import OneOf, Op, Tensor

OP = Op(
    x=Tensor(EVERY_TYPE, rank=(0, 3)),
    form=OneOf("plain", "computed", "guarded"),
    derive=lambda: {"holds": np.True_},
    picked=[dict(form="many")],
)

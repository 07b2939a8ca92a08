import numpy as np

from common.core.case import Case
from common.core.data import EVERY_TYPE, INDEX_TYPES
from common.describe import OneOf, Op, Tensor

OP = Op(
    x=Tensor(EVERY_TYPE),
    out_type=OneOf(*INDEX_TYPES),
    # A static size is folded away. A complex tensor has one more axis inside OpenVINO.
    picked=[dict(out_type="int64", shapes="dynamic"), dict(dtype="complex64")],
    nightly=[Case("past_2p24", lambda _: {"x": np.zeros((4097, 4097), np.int8)}, shapes="dynamic")],
)

from common.core.data import EVERY_TYPE, INDEX_TYPES
from common.describe import OneOf, Op, Tensor

OP = Op(
    x=Tensor(EVERY_TYPE),
    out_type=OneOf(*INDEX_TYPES),
    # A static shape is folded away. A complex tensor has one more axis inside OpenVINO.
    picked=[dict(out_type="int64", shapes="dynamic"), dict(dtype="complex64")],
    nightly=[
        dict(shape=(0, 2**24 + 1), shapes="dynamic"),
        dict(shape=(0, 2**32), out_type="int64"),
    ],
)

import numpy as np

from common.core.case import Case
from common.core.data import REALS, Fill, distinct
from common.describe import Axes, OneOf, Op, Tensor

# A kernel may start from zero or from the last finite number, or miss the end of a row.
FAMILIES: dict[str, Fill] = {
    "negative": lambda rng, dtype, shape: rng.integers(-99, 0, shape).astype(dtype),
    "rising": lambda rng, dtype, shape: np.sort(distinct(rng, dtype, shape), None).reshape(shape),
}
MASKED = np.array([[-np.inf, -np.inf], [-np.inf, 1]], np.float32)
ONE_NAN = np.where(np.eye(19), np.nan, 1).astype(np.float32)  # in each place of a row
ROWS = np.array(1, np.int32)

OP = Op(
    x=Tensor(REALS, families=FAMILIES),
    axes=Axes(),
    keep_dims=OneOf(False, True),
    picked=[
        dict(shape=(2, 1001), values="rising"),
        dict(shape=(2, 7, 7, 19), axes=(1, 2), keep_dims=True, values="negative"),
        dict(dtype="int32", values="negative"),
        Case("masked_row", {"x": MASKED, "axes": ROWS}, const=("axes",)),
    ],
    nightly=[
        dict(shape=(), axes=()),
        dict(shape=(1001, 3), axes=0, values="rising"),
        Case("one_nan", {"x": ONE_NAN, "axes": ROWS}, const=("axes",)),
        dict(shape=(3, 0, 5)),  # of nothing, it is -inf
        dict(shape=(3, 0, 5), dtype="int32"),
    ],
)

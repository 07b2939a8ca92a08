import numpy as np

from common.core.data import between
from common.core.tolerance import Rounding
from common.describe import Choice, Op, Tensor

OP = Op(
    # Each channel of each image has its own mean.
    images=Tensor(["float32"], rank=(3, 5), values=between(0, 1)),
    factor=Choice(1.75, 0.25, -1.0, 0.0, 1.0),
    derive=lambda factor: {"contrast_factor": np.float32(factor)},
    const=["contrast_factor"],
    rounds=Rounding(floor=2e-7, reason="A dark pixel keeps the rounding of the mean."),
    picked=[dict(shape=(2, 4, 5, 3))],
    nightly=[dict(shape=(1, 64, 67, 3))],
    bench=[dict(shape=(8, 224, 224, 3))],
)

import numpy as np

from common.core.data import EVERY_TYPE, INDEX_TYPES
from common.core.tensors import Array, Arrays, Shape
from common.describe import Axes, Choice, Op, Tensor, require


def derive(axes: Array, by: Shape, index: str, twice: bool) -> Arrays:
    require(max(by) <= np.iinfo(index).max)
    listed = np.tile(axes, 2) if twice else axes
    return {"axes": listed, "shifts": np.resize(np.array(by, index), listed.shape)}


OP = Op(
    x=Tensor(EVERY_TYPE, rank=(1, 5)),
    axes=Axes(options=(1, (-1,), (0, -1), (2, 0, 1), (-2, 0))),
    by=Choice((1, 2, -1), (-1, -3, 2), (0, 1, 0), (61, -62, 60)),  # the last go round many times
    index=Choice(*INDEX_TYPES),
    twice=Choice(False),  # the shifts of an axis that is listed twice add up
    derive=derive,
    const=["shifts"],
    picked=[dict(twice=True), dict(dtype="complex64", axes=(-1,))],
    nightly=[
        dict(axes=()),
        dict(twice=True, axes=(0, -1), const="none"),
        dict(twice=True, const="all"),
        dict(by=(2**31 - 1, 1 - 2**31), axes=(0, -1)),
        dict(by=(2**32 + 1,), axes=(-1,), index="int64"),
    ],
    bench=[dict(shape=(8, 56, 56, 96), axes=(1, 2), by=(-3, -3))],  # Swin's shifted windows
)

import numpy as np

from common.core.data import EVERY_TYPE, INDEX_TYPES
from common.core.tensors import Array, Arrays, Shape
from common.describe import Choice, Op, Tensor


def derive(x: Array, times: Shape, index: str) -> Arrays:
    """`times` is for the last axes, and any before those are taken once."""
    return {"multiples": np.array(((1,) * x.ndim + times)[len(times) :], index)}


OP = Op(
    x=Tensor([dtype for dtype in EVERY_TYPE if dtype != "uint16"]),  # which has no kernel
    times=Choice((2, 1, 3), (2,), (3, 1), (3, 1, 1), (2, 3, 2, 2, 2), (1,), (17,)),
    index=Choice(*INDEX_TYPES),
    derive=derive,
    const=["multiples"],
    picked=[dict(times=(0, 2)), dict(shape=(4, 1, 5), times=(3, 1))],  # the second broadcasts
    nightly=[dict(times=(0, 2), const="none"), dict(shape=(2, 2, 3, 2, 2, 3, 2))],
    bench=[dict(shape=(8, 1, 768), times=(384, 1)), dict(shape=(8, 384, 64), times=(12,))],
)

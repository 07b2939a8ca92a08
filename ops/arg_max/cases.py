import numpy as np

from common.core.case import Case
from common.core.data import REALS
from common.core.tensors import Array
from common.describe import Axis, OneOf, Op, Tensor, require

EACH = np.eye(67, dtype=np.float32) - 2  # each place wins once
MASKED = np.full((2, 19), -np.inf, np.float32)
LAST = np.array(-1, np.int32)


def derive(x: Array, axis: Array, values: str) -> None:
    require(values != "specials")  # TensorFlow does not say where a NaN ranks
    require(x.shape[axis])


OP = Op(
    x=Tensor((*REALS, "bool"), rank=(1, 5)),
    axis=Axis(),  # int16 is listed too, but TensorFlow reads past the end of such an axis
    output_type=OneOf("int64", "int32", "int16", "uint16"),
    derive=derive,
    picked=[
        # Of equal values, the first wins. The last axis has kernels of its own.
        dict(shape=(3, 67), values="ties"),
        dict(shape=(67, 19), values="ties", axis=0),
        dict(values="infinities"),
        Case("each_place", {"x": EACH, "axis": LAST}, const=("axis",)),
    ],
    nightly=[
        dict(shape=(2, 1001), values="ties"),
        dict(shape=(3, 67), values="ties", shapes="dynamic"),
        dict(shape=(3, 67), values="ties", const="all"),
        dict(shape=(3, 67), values="ties", dtype="int32"),
        dict(shape=(2, 7, 7, 19), values="ties", axis=-1),
        Case("masked", {"x": MASKED, "axis": LAST}, const=("axis",)),
    ],
    bench=[dict(shape=(8, 30522)), dict(shape=(1, 256, 256, 21), axis=-1)],
)

import numpy as np

from common.core.data import COMPLEX, INDEX_TYPES, REALS
from common.core.tensors import Array, Arrays
from common.describe import Choice, Op, Tensor, require


def derive(x: Array, order: str, index: str) -> Arrays:
    require(x.ndim > 1 or x.dtype.kind != "S")  # TensorFlow aborts on those strings
    axes = list(range(x.ndim))
    perm = {
        "rotated": axes[1:] + axes[:1],  # not its own inverse
        "adjoint": axes[:-2] + axes[-2:][::-1],
        "same": axes,  # nothing moves, but the sign still changes
    }[order]
    return {"perm": np.array(perm, index)}


OP = Op(
    x=Tensor((*COMPLEX, *REALS, "bool", "string")),
    order=Choice("rotated", "adjoint", "same"),
    index=Choice(*INDEX_TYPES),
    derive=derive,
    const=["perm"],
    picked=[dict(shape=(4, 4, 4)), dict(dtype="float32"), dict(values="fractions")],
    nightly=[dict(dtype="float32", shape=())],
)

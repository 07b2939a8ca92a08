import numpy as np

from common.core.data import EVERY_TYPE, INDEX_TYPES
from common.core.tensors import Array, Arrays
from common.describe import Choice, Op, Tensor


def derive(x: Array, order: str, index: str) -> Arrays:
    axes = list(range(x.ndim))
    perm = {
        "rotated": axes[1:] + axes[:1],  # not its own inverse
        "reversed": axes[::-1],
        "last_two": axes[:-2] + axes[-2:][::-1],
        "channels_first": axes[:1] + axes[1:][-1:] + axes[1:-1],
        "channels_last": axes[:1] + axes[2:] + axes[1:2],
        "heads": axes[:1] + axes[1:3][::-1] + axes[3:],
        "same": axes,
    }[order]
    return {"perm": np.array(perm, index)}


OP = Op(
    x=Tensor(EVERY_TYPE, rank=(0, 6)),
    order=Choice(
        "rotated", "reversed", "last_two", "channels_first", "channels_last", "heads", "same"
    ),
    index=Choice(*INDEX_TYPES),
    derive=derive,
    const=["perm"],
    picked=[
        dict(shape=(4, 4, 4)),  # where a wrong order leaves the shape right
        *(dict(shape=(2, 4, 5, 3), order=o) for o in ("channels_first", "channels_last", "heads")),
    ],
    nightly=[
        dict(shape=(67, 35)),
        dict(shape=(2, 3, 4, 5, 2), order="channels_first"),
    ],
    bench=[
        dict(shape=(8, 384, 12, 64), order="heads"),
        dict(shape=(1, 224, 224, 3), order="channels_first"),
    ],
)

from typing import Any

import numpy as np

from common.core.data import EVERY_TYPE, INDEX_TYPES
from common.core.tensors import Array, Shape
from common.describe import Axis, Choice, OneOf, Op, Tensor, require


def derive(
    x: Array, axis: Array, cut: Shape, spelled: bool, index: str, op: str, only: str | None
) -> dict[str, Any]:
    length, count = x.shape[int(axis)], len(cut)
    require(only != "part1" or count > 1)
    if op == "Split":
        require(length % count == 0)
        return {"num_split": count}
    rest = length - sum(size for size in cut if size != -1)
    require(rest >= 0 and (spelled or count > 1))  # TensorFlow refuses a lone -1
    sizes = [rest if spelled and size == -1 else size for size in cut]
    return {"num_split": count, "sizes": np.array(sizes, index)}


OP = Op(
    x=Tensor(
        EVERY_TYPE,
        shapes=[(6, 12, 6), (12,), (2, 6, 134), (1, 6, 1, 6, 1), (4, 6, 2, 12), (0, 6, 6)],
    ),
    axis=Axis(dtypes=("int32",), options=(1, -1, 0, -2)),
    cut=Choice((1, -1, 2), (-1, 2), (2, 1, 1, -1), (0, -1, 1), (-1,)),  # Split only counts them
    spelled=Choice(False, True),  # the size that -1 stands for is written out
    index=Choice(*INDEX_TYPES),
    op=OneOf("SplitV", "Split"),
    derive=derive,
    const=["sizes"],
    outputs=["part0", "part1"],
    picked=[
        dict(axis=-1, cut=(-1, 2)),
        dict(op="Split"),
        dict(op="Split", axis=-1, cut=(-1, 2)),
        dict(cut=(1, 2, -1, 3, 1, 2)),
    ],
    nightly=[
        dict(index="int8", const=["axis"]),  # TensorFlow aborts on constant sizes of this type
        dict(cut=(12, -1)),  # nothing is left for the -1
        dict(op="Split", shapes="resized"),
        dict(op="Split", const="none"),
        dict(op="Split", only="part1"),
        dict(op="Split", shape=(0, 6, 6), axis=0),
        *(dict(op="Split", dtype=t, axis=-1) for t in ("int32", "bool", "string", "complex64")),
    ],
    bench=[dict(shape=(8, 384, 768), axis=-1, op="Split")],  # queries, keys and values
)

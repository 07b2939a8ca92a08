import numpy as np

from common.core.tensors import Arrays
from common.describe import Choice, OneOf, Pattern, Rewrite, Tensor
from common.describe.windows import below_zero


def derive(edges: list[list[int]]) -> Arrays:
    return {"paddings": np.array(edges, np.int32)}


OP = Pattern(
    Rewrite("PadFusionAvgPool", shows="!ir:Pad"),
    # A maximum of these shows whether the zeros around them are still there.
    x=Tensor(("float32",), shapes=[(1, 4, 4, 4), (2, 7, 6, 3)], values=below_zero),
    edges=Choice(
        image=[[0, 0], [1, 2], [2, 0], [0, 0]],
        wide=[[0, 0], [4, 3], [0, 4], [0, 0]],
        channels=[[0, 0], [1, 1], [1, 1], [0, 1]],
    ),
    fill=OneOf(0, 0.5),
    pool=OneOf("AvgPool", "MaxPool"),
    window=OneOf(3, 1),
    stride=OneOf(1, 2),
    padding=OneOf("VALID", "SAME"),
    derive=derive,
    const=("paddings",),
    rounds=True,
    picked=[dict(fill=0.5, padding="SAME")],
)

from collections.abc import Callable

import numpy as np

from common.core.tensors import Array, Arrays
from common.describe import Choice, OneOf, Pattern, Rewrite, Tensor, require


def derive(
    x: Array,
    edges: list[list[int]],
    fill: float | str,
    depthwise: bool,
    draw: Callable[..., Array],
) -> Arrays:
    require(fill != "REFLECT" or (np.max(edges, axis=1) < x.shape).all())
    channels = x.shape[-1] + sum(edges[-1])
    require(channels > 0 or depthwise)
    return {"paddings": np.array(edges, np.int32), "filters": draw((3, 2, channels, 2))}


OP = Pattern(
    Rewrite("PadFusionConvolution", shows="!ir:Pad"),
    Rewrite("PadFusionGroupConvolution", shows="!ir:Pad", on=dict(depthwise=True)),
    x=Tensor(("float32",), shapes=[(1, 4, 4, 4), (2, 7, 6, 3)]),
    edges=Choice(
        image=[[0, 0], [1, 2], [3, 0], [0, 0]],
        batch=[[1, 0], [1, 1], [1, 1], [0, 0]],
        channels=[[0, 0], [1, 1], [1, 1], [0, 1]],
    ),
    fill=OneOf(0, 0.5, "REFLECT"),
    depthwise=OneOf(False, True),
    padding=OneOf("VALID", "SAME"),
    stride=OneOf(1, 2),
    tap=OneOf(False, True),
    derive=derive,
    const=("paddings", "filters"),
    rounds=True,
    picked=[dict(fill=0.5, padding="SAME")],
)

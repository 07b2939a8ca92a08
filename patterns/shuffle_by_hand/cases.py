import numpy as np

from common.core.tensors import Array, Arrays
from common.describe import Choice, Pattern, Rewrite, Tensor, require


def derive(x: Array, way: str, flattened: bool) -> Arrays:
    _, channels, height, width = x.shape
    require(channels % 4 == 0)
    blocks, larger = (2, 2, channels // 4, height, width), (channels // 4, 2 * height, 2 * width)
    inner, perm, outer = {
        "channels": ((2, channels // 2, height, width), (2, 1, 3, 4), x.shape[1:]),
        "pixels": ((2, channels // 2, height, width), (2, 1, 4, 3), x.shape[1:]),
        "blocks_first": (blocks, (3, 4, 1, 5, 2), larger),
        "blocks_crossed": (blocks, (3, 4, 2, 5, 1), larger),
        "depth_first": ((channels // 4, 2, 2, height, width), (1, 4, 2, 5, 3), larger),
    }[way]
    if flattened:
        outer = (outer[0], outer[1] * outer[2], 1)
    operands = {"inner": (-1, *inner), "perm": (0, *perm), "outer": (-1, *outer)}
    return {name: np.array(value, np.int32) for name, value in operands.items()}


OP = Pattern(
    Rewrite("ShuffleChannelsFusion", shows="ShuffleChannels"),
    Rewrite("DepthToSpaceFusion", shows="DepthToSpace", on=dict(way="blocks_first")),
    x=Tensor(("float32", "int32"), shapes=[(1, 8, 2, 2), (2, 12, 3, 5)]),
    way=Choice("channels", "pixels", "blocks_first", "blocks_crossed", "depth_first"),
    flattened=Choice(False, True),
    derive=derive,
    const=("inner", "perm", "outer"),
)

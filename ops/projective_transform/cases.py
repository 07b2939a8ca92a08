from typing import Any

import numpy as np
from numpy.random import Generator

from common.core.data import FLOATS, INDEX_TYPES
from common.core.tensors import Array
from common.describe import Choice, OneOf, Op, Tensor, require

V3, V2 = "ImageProjectiveTransformV3", "ImageProjectiveTransformV2"
MODES = ("CONSTANT", "REFLECT", "WRAP", "NEAREST")


def derive(rng: Generator, images: Array, op: str, shared: bool, warp: str) -> dict[str, Any]:
    """In eighths, so that an affine map has nothing to round, and hits edges and halves."""
    require(all(images.shape[1:]))
    transforms = rng.integers(-6, 7, (1 if shared else len(images), 8)) / 8
    transforms *= [1, 1, 2, 1, 1, 2, 0, 0]
    transforms += [1, 0, 0, 0, 1, 0, 0, 0]
    if warp == "far":
        transforms *= 5
    if warp == "perspective":  # the horizon crosses the image
        transforms[:, 6:] = -1 / 4, 1 / 8
    return {
        "transforms": transforms.astype(np.float32),
        "size": np.array([6, 9], np.int32),
        "fill": np.array(9, np.float32) if op == V3 else None,
    }


OP = Op(
    images=Tensor(
        (*FLOATS, *INDEX_TYPES, "uint8"), shapes=[(2, 5, 7, 3), (1, 4, 3, 67), (1, 1, 1, 1)]
    ),
    op=OneOf(V3, V2),
    interpolation=OneOf("BILINEAR", "NEAREST"),
    fill_mode=OneOf(*MODES),
    shared=Choice(False, True),  # whether one transform serves all images
    warp=Choice("near", "far", "perspective"),
    derive=derive,
    const=["size", "fill"],
    rounds=True,
    nightly=[dict(fill_mode=mode, warp="far", shapes="dynamic") for mode in MODES],
)

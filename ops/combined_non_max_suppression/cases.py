import math

import numpy as np
from numpy.random import Generator

from common.core.tensors import Array, Arrays, Shape
from common.describe import Choice, OneOf, Op, Tensor, require


def confidences(rng: Generator, dtype: str, shape: Shape) -> Array:
    """Different scores between 0 and 1. Up to 2048 of them, f16 holds each exactly."""
    count = math.prod(shape)
    return np.asarray((rng.permutation(count) + 1) / 2 ** count.bit_length(), dtype).reshape(shape)


def crowd(rng: Generator, shape: Shape, corners: str) -> Array:
    """On a coarse grid, so that many an overlap is exactly a half. Some leave the unit square."""
    low = rng.integers(-1, 3, (*shape, 2))
    both = np.stack([low, low + rng.integers(2, 5, low.shape)], -2)
    if corners == "any":  # either diagonal, from either end, and some boxes with no area
        both[:, ::5, :, 1, 0] = both[:, ::5, :, 0, 0]
        both = rng.permuted(both, axis=-2)
    return np.asarray(both.reshape(*shape, 4) / 4, np.float32)


def derive(
    rng: Generator, scores: Array, values: str, shared: bool, most: Shape, overlap: float,
    least: float, corners: str,
) -> Arrays:  # fmt: skip
    require(values != "ties")  # TensorFlow takes equal scores in no fixed order
    require(scores.shape[2])
    return {
        "boxes": crowd(rng, (*scores.shape[:2], 1 if shared else scores.shape[2]), corners),
        "each": np.array(most[0], np.int32),
        "total": np.array(most[1], np.int32),
        "iou": np.array(overlap, np.float32),
        "least": np.array(least, np.float32),
    }


OP = Op(
    scores=Tensor(["float32"], shapes=[(2, 20, 3), (1, 67, 5), (1, 1, 1)], values=confidences),
    shared=Choice(True, False),  # whether all classes have the same boxes
    most=Choice((20, 40), (3, 12), (4, 5)),  # of a class, and of an image
    overlap=Choice(0.5, 0.0),
    least=Choice(0.25, -np.inf),  # one score is 0.25, and only those above it stay
    corners=Choice("ordered", "any"),
    pad_per_class=OneOf(False, True),
    clip_boxes=OneOf(True, False),
    derive=derive,
    const=["each", "total", "iou", "least"],
    picked=[
        dict(most=(3, 12), pad_per_class=True, shared=False),
        dict(least=1.0),  # no detections
        dict(shape=(5, 2, 1), least=0.5),  # none in some images
    ],
    nightly=[
        dict(shape=(2, 0, 3)),
        dict(overlap=1.0),
        dict(overlap=0.3, least=0.3),
        dict(most=(2**31 - 1, 7)),
        dict(least=1.0, shapes="dynamic", shared=False),
    ],
    bench=[dict(shape=(1, 1917, 90), most=(100, 100))],  # the anchors and classes of an SSD
)

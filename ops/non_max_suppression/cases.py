from typing import Any

import numpy as np
from numpy.random import Generator

from common.core.case import Case
from common.core.tensors import Array, Shape
from common.describe import Choice, OneOf, Op, Tensor, require

V1, V2, V3, V4, V5 = VERSIONS = [f"NonMaxSuppression{v}" for v in ("", "V2", "V3", "V4", "V5")]


def confidences(rng: Generator, dtype: str, shape: Shape) -> Array:
    """Different scores above 0 and up to 1, which f16 holds exactly."""
    return np.asarray((rng.permutation(shape[0]) + 1) / 2 ** shape[0].bit_length(), dtype)


def crowd(rng: Generator, count: int, corners: str) -> Array:
    """Each area is one more than a multiple of 3, so no overlap is 5/16, 1/2 or 11/16."""
    low = rng.integers(-2, 1 + count**0.5 // 2, (count, 2))
    both = np.stack([low, low + rng.choice([4, 7], (count, 2))], 1)
    if corners == "any":  # either diagonal, from either end
        both = rng.permuted(both, axis=1)
    if corners == "flat":  # a box with no area overlaps nothing
        both[::3, 1, 0] = both[::3, 0, 0]
    return np.asarray(both.reshape(count, 4) / 16)


def derive(
    rng: Generator, scores: Array, dtype: str, values: str, only: str | None, op: str, most: int,
    overlap: float, least: float, sigma: float, pad: bool, corners: str,
) -> dict[str, Any]:  # fmt: skip
    version = VERSIONS.index(op) + 1
    require(version >= 2 or dtype == "float32")
    require(version >= 3 or least == 0.25)
    require(version >= 4 or not (pad or only == "count"))
    require(version == 5 or not (sigma or only == "selected_scores"))
    # Which of two lowered scores comes first must not be left to rounding.
    require(not sigma or (dtype == "float32" and values == "ordinary"))
    return {
        "boxes": crowd(rng, len(scores), corners).astype(dtype),
        "max_output_size": np.int32(most),
        "iou_threshold": np.array(overlap, dtype) if version >= 2 else overlap,
        "score_threshold": np.array(least, dtype) if version >= 3 else None,
        "soft_nms_sigma": np.array(sigma, dtype) if version == 5 else None,
        "pad_to_max_output_size": pad if version >= 4 else None,
    }


LIMITS = ("max_output_size", "iou_threshold", "score_threshold")
HALF_COVERED = {
    "scores": np.array([0.75, 0.5, 0.375], np.float32),
    "boxes": np.array([[0, 0, 2, 2], [0, 0, 2, 1], [5, 5, 6, 6]], np.float32),
    "max_output_size": np.array(3, np.int32),
    "iou_threshold": np.array(0.5, np.float32),
    "score_threshold": np.array(0.25, np.float32),
}

OP = Op(
    scores=Tensor(["float32", "float16"], shapes=[(24,), (67,), (1,), (0,)], values=confidences),
    op=OneOf(V5, V4, V3, V2, V1),
    most=Choice(40, 3),
    overlap=Choice(0.5, 0.3125, 0.6875),
    least=Choice(0.25, -np.inf),  # one score is 0.25, and only those above it stay
    sigma=Choice(0.0, 0.5),
    pad=Choice(False, True),
    corners=Choice("ordered", "any", "flat"),
    derive=derive,
    const=[*LIMITS, "soft_nms_sigma"],
    outputs=["selected", "selected_scores", "count"],
    rounds=True,
    picked=[
        *(dict(op=op, overlap=0.3125) for op in (V1, V2, V3)),
        *(dict(op=op, pad=True) for op in (V4, V5)),
        dict(op=V1, stripped=True),
        dict(op=V3, most=3),
        dict(sigma=0.5),
        dict(corners="any"),
        dict(values="ties", shape=(67,)),  # of equal scores, the first box comes first
        Case("at_threshold", HALF_COVERED, {"op": V3}, const=LIMITS),
        dict(shape=(300,), most=100),
    ],
    nightly=[
        *(dict(op=op, values="ties") for op in (V1, V2)),
        *(dict(overlap=overlap) for overlap in (0.0, 1.0)),
        *(dict(least=1.0, pad=pad) for pad in (False, True)),
        dict(most=0),
        dict(most=2**31 - 1, op=V3),
        dict(sigma=0.125, least=0.0),
        dict(shape=(1000,), most=300),
    ],
    bench=[dict(op=V3, shape=(1917,), most=100)],  # the anchors of an SSD
)

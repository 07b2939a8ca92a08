"""What the resizes that weigh many pixels share."""

import numpy as np

from common.core.tensors import Array, Arrays, is_float
from common.judge.bounds import UNIT_ROUNDOFF


def integer_floors(images: Array, size: Array, **_: object) -> Arrays:
    """Integer pixels are summed as floats, and may cancel. The measured bound moves only floats."""
    largest = np.abs(images.astype(np.float64)).max((1, 2), keepdims=True, initial=0)
    floor = np.zeros_like(largest) if is_float(images) else 8 * UNIT_ROUNDOFF["f32"] * largest
    return {"resized": np.broadcast_to(floor, (len(images), *size, images.shape[3]))}

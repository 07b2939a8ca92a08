from typing import Any

import numpy as np
import openvino.opset13 as opset


def resize_nearest_neighbor(
    images: Any, size: Any, *, align_corners: bool = False, half_pixel_centers: bool = False
) -> list[Any]:
    """Replaced by picking the rows and the columns that TFLite picks."""
    shape, one = opset.shape_of(images, "i32"), np.float32(1)
    for axis in (1, 2):
        last = opset.subtract(opset.gather(shape, np.int32(axis), np.int32(0)), np.int32(1))
        count = opset.gather(size, np.int32(axis - 1), np.int32(0))
        old, new = (opset.convert(each, "f32") for each in (last, count))
        if align_corners:
            scale = opset.divide(old, opset.maximum(opset.subtract(new, one), one))
        else:
            scale = opset.divide(opset.add(old, one), new)
        places = opset.range(np.int32(0), count, np.int32(1), "f32")
        places = opset.multiply(opset.add(places, np.float32(0.5 * half_pixel_centers)), scale)
        places = (
            opset.round(places, "half_away_from_zero") if align_corners else opset.floor(places)
        )
        images = opset.gather(
            images, opset.minimum(opset.convert(places, "i32"), last), np.int32(axis)
        )
    return [images]

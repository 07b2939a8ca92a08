import numpy as np

from common.core.prediction import Prediction, clamped
from common.core.tensors import Array, Arrays, is_float


def predictions(
    image: Array, ksize: list[int], padding: str, include_batch_in_index: bool = False,
    Targmax: str = "int64", **_: object,
) -> dict[str, Prediction]:  # fmt: skip
    batch, *sizes, channels = image.shape
    window = np.array(ksize[1:3])
    steps = -(-np.array(sizes) // window) if padding == "SAME" else sizes // window
    flat = np.arange(image.size).reshape(image.shape)
    period = image.size if include_batch_in_index else image[0].size

    def places_in(values: Array, before: Array | int) -> Array:
        places = np.empty((batch, *steps, channels), Targmax)
        for step in np.ndindex(*steps):
            start = window * step - before
            rows, columns = map(slice, np.maximum(start, 0), start + window)
            inside = flat[:, rows, columns].reshape(batch, -1, channels)
            best = values.ravel()[inside].argmax(axis=1, keepdims=True)
            places[:, step[0], step[1]] = np.take_along_axis(inside, best, 1)[:, 0]
        return places

    def pooled(values: Array, before: Array | int) -> Arrays:
        places = places_in(values, before)
        return {"pooled": values.ravel()[places].astype(image.dtype), "places": places % period}

    def from_the_lowest(before: Array | int) -> Arrays:
        lowest = np.finfo(np.float32).min if is_float(image) else np.iinfo(image.dtype).min
        raised = np.fmax(image.astype(np.float64), lowest)
        places = places_in(raised, before)
        largest = raised.ravel()[places]
        with np.errstate(all="ignore"):
            return {
                "pooled": largest.astype(image.dtype),
                "places": np.where(largest > lowest, places, flat[:, :1, :1]) % period,
            }

    centred = np.maximum(steps * window - sizes, 0) // 2
    # Windows that are shifted may hold values that are narrowed, too.
    held = [image, _in_32_bits(image)] if centred.any() else [image]
    return {
        "window-as-strides": Prediction([pooled(image, centred)]),
        "padded-at-the-end": Prediction([pooled(x, 0) for x in held]),
        "from-the-lowest": Prediction([from_the_lowest(centred), from_the_lowest(0)]),
    }


def _in_32_bits(image: Array) -> Array:
    if image.itemsize < 4 or image.dtype == np.float32:
        return image
    return clamped(image) if is_float(image) else image.astype(np.int32)

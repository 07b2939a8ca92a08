import numpy as np

from common.core.tensors import Array, Arrays


def predictions(
    image: Array, ksize: list[int], padding: str, include_batch_in_index: bool = False,
    Targmax: str = "int64", **_: object,
) -> dict[str, Arrays]:  # fmt: skip
    batch, *sizes, channels = image.shape
    window = np.array(ksize[1:3])
    steps = -(-np.array(sizes) // window) if padding == "SAME" else sizes // window
    flat = np.arange(image.size).reshape(image.shape)
    period = image.size if include_batch_in_index else image[0].size

    def pooled(before: Array | int) -> Arrays:
        places = np.empty((batch, *steps, channels), Targmax)
        for step in np.ndindex(*steps):
            start = window * step - before
            rows, columns = map(slice, np.maximum(start, 0), start + window)
            inside = flat[:, rows, columns].reshape(batch, -1, channels)
            best = image.ravel()[inside].argmax(axis=1, keepdims=True)
            places[:, step[0], step[1]] = np.take_along_axis(inside, best, 1)[:, 0]
        return {"pooled": image.ravel()[places], "places": places % period}

    centred = np.maximum(steps * window - sizes, 0) // 2
    return {"window-as-strides": pooled(centred), "padded-at-the-end": pooled(0)}

import numpy as np

from common.core.tensors import Array, Arrays


def predictions(
    images: Array, size: Array, align_corners: bool = False, half_pixel_centers: bool = False,
    **_: object,
) -> dict[str, Arrays]:  # fmt: skip
    """TensorFlow multiplies by old size / new size, where OpenVINO divides by the inverse."""
    if align_corners:
        return {}
    for axis, new in enumerate(size, 1):
        old = images.shape[axis]
        centres = np.arange(new, dtype="float32") + np.float32(half_pixel_centers / 2)
        places = centres / (np.float32(new) / np.float32(old))
        images = images.take(places.astype(int), axis, mode="clip")
    return {"inverse-ratio": {"resized": images}}

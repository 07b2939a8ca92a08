import numpy as np

from common.core.tensors import Array, Arrays

LARGEST = float(np.finfo(np.float16).max)


def predictions(x: Array, boundaries: list[float], **_: object) -> dict[str, Arrays]:
    compressed = np.clip(boundaries, -LARGEST, LARGEST).astype(np.float16)
    buckets = np.searchsorted(compressed, x, side="right")
    ends = np.searchsorted(boundaries[:1], x, side="right") * len(boundaries)
    return {
        "boundaries-in-f16": {"buckets": np.asarray(buckets, np.int32)},
        "first-or-last": {"buckets": np.asarray(ends, np.int32)},
    }

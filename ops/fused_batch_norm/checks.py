import numpy as np

from common.core.tensors import Array, Arrays
from common.core.tolerance import SHORT_SUM
from common.judge.bounds import UNIT_ROUNDOFF


def floors(
    x: Array, scale: Array, data_format: str = "NHWC", is_training: bool = True,
    epsilon: float = 1e-4, **_: object,
) -> Arrays:  # fmt: skip
    """Equal terms of the variance round the same way, so their errors add up and do not cancel."""
    if not (is_training and x.size):
        return {}
    axis = data_format.index("C")
    channels = np.moveaxis(x.astype(np.float64), axis, 0)
    samples = channels.reshape(len(channels), -1)
    repeats = np.array([row.size - np.unique(row).size for row in samples])
    relative = np.maximum(repeats - SHORT_SUM, 0) * UNIT_ROUNDOFF["f32"]
    with np.errstate(all="ignore"):
        variance = samples.var(axis=1)
        factor = scale / np.sqrt(variance + epsilon) * relative / 2  # a root halves the error
        y = np.abs(samples - samples.mean(axis=1, keepdims=True)) * np.abs(factor)[:, None]
        found = {
            "y": np.moveaxis(y.reshape(channels.shape), 0, axis),
            "batch_variance": variance * relative,
        }
    return {name: np.nan_to_num(floor, posinf=0) for name, floor in found.items()}

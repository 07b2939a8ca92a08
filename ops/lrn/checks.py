import numpy as np

from common.core.tensors import Array, Arrays


def predictions(
    x: Array, depth_radius: int = 5, bias: float = 1, alpha: float = 1, beta: float = 0.5
) -> dict[str, Arrays]:
    """The radius is rounded down to an even one, and the bias to a whole number."""
    channels = np.arange(x.shape[-1])
    near = np.abs(channels[:, None] - channels) <= depth_radius // 2 * 2
    with np.errstate(all="ignore"):
        y = x / (int(bias) + alpha * (x.astype(np.float64) ** 2 @ near)) ** beta
        return {"rounded-attributes": {"y": y.astype(x.dtype)}}

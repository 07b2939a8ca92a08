import numpy as np

from common.core.prediction import Prediction
from common.core.tensors import Array


def predictions(
    x: Array, depth_radius: int = 5, bias: float = 1, alpha: float = 1, beta: float = 0.5,
    **_: object,
) -> dict[str, Prediction]:  # fmt: skip
    """The radius is rounded down to an even one, and the bias to a whole number."""
    channels = np.arange(x.shape[-1])
    near = np.abs(channels[:, None] - channels) <= depth_radius // 2 * 2
    with np.errstate(all="ignore"):
        y = x / (int(bias) + alpha * (x.astype(np.float64) ** 2 @ near)) ** beta
        rounded = y.astype(x.dtype)
        step = np.abs(np.spacing(rounded)).astype(np.float64)  # 16 bits may round the other way
        return {"rounded-attributes": Prediction([{"y": rounded}], {"y": step})}

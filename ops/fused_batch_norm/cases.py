from collections.abc import Callable
from typing import Any

import numpy as np

from common.core.data import between
from common.core.tensors import Array
from common.describe import Choice, OneOf, Op, Tensor, require
from common.describe.windows import laid_out


def derive(
    draw: Callable[..., Array], x: Array, channels: str, running: str, op: str, dtype: str,
    is_training: bool, exponential_avg_factor: float, wanted: list[str],
) -> dict[str, Any]:  # fmt: skip
    require(op == "FusedBatchNormV3" or x.ndim == 4)
    require(op != "FusedBatchNorm" or dtype == "float32")
    require(running == "given" or (is_training and exponential_avg_factor == 1))
    require(x.size or is_training or wanted == ["y"])  # TensorFlow would make the given ones NaN
    spatial = "DHW"[5 - x.ndim :]
    data_format = f"N{spatial}C" if channels == "last" else f"NC{spatial}"
    scale, offset, mean, variance = draw((4, x.shape[-1]), "float32")
    variance = np.abs(variance)
    variance[1:2] = 0  # a dead channel, where epsilon alone divides
    kept = slice(None if running == "given" else 0)
    return dict(
        x=laid_out(x, data_format), scale=scale, offset=offset, mean=mean[kept],
        variance=variance[kept], data_format=data_format,
    )  # fmt: skip


OP = Op(
    x=Tensor(
        ("float32", "float16", "bfloat16"),
        shapes=[(2, 4, 5, 3), (1, 2, 3, 67), (2, 3, 2, 4, 3), (1, 1, 1, 4), (0, 4, 5, 3)],
        families={"faint": between(-0.02, 0.02), "off_centre": between(99, 101)},
    ),
    is_training=OneOf(False, True),  # as in a saved model; the default is True
    epsilon=OneOf(1e-4, 1e-3, 0.5),
    exponential_avg_factor=OneOf(1.0, 0.25),
    channels=Choice("last", "first"),
    running=Choice("given", "empty"),  # the mean and the variance
    # Models use y alone. The reserve spaces hold something in training only, and the third never.
    wanted=OneOf(y=["y"], all=["y", "batch_mean", "batch_variance"]),
    op=OneOf("FusedBatchNormV3", "FusedBatchNormV2", "FusedBatchNorm"),
    derive=derive,
    const=["scale", "offset", "mean", "variance"],
    rounds=True,
    picked=[
        dict(is_training=True, wanted="all", exponential_avg_factor=0.25),
        dict(is_training=True, wanted="all", channels="first", running="empty"),
        dict(is_training=True, wanted="all", values="faint", stripped=True),
        dict(is_training=True, values="off_centre", epsilon=0.5),
        dict(is_training=True, shape=(2, 3, 2, 4, 3)),
        dict(is_training=True, wanted=["reserve_space_1", "reserve_space_2"]),
        dict(wanted="all", exponential_avg_factor=0.25),
        dict(channels="first", epsilon=1e-3),
        dict(epsilon=1e-7),  # less than cuDNN takes
        dict(shape=(9, 2, 3, 4)),
    ],
    nightly=[
        dict(is_training=True, wanted=["batch_mean"]),
        dict(is_training=True, wanted=["batch_variance"]),
        dict(is_training=True, wanted="all", shape=(1, 1, 1, 4)),
        dict(is_training=True, wanted="all", shape=(2, 3, 2, 4, 3), channels="first"),
        dict(is_training=True, wanted="all", shape=(2, 3, 2, 4, 5)),
        dict(is_training=True, wanted="all", shape=(8, 56, 56, 64)),  # a model's size
        dict(is_training=True, wanted="all", shape=(4, 32, 32, 16), values="ties"),
        dict(is_training=True, wanted="all", dtype="float16"),
        dict(is_training=True, wanted="all", values="specials"),
        dict(
            is_training=True,
            wanted="all",
            exponential_avg_factor=0.25,
            const="none",
            shapes="dynamic",
        ),
        dict(is_training=True, wanted="all", dtype="float16", running="empty"),
        dict(shape=(2, 3, 2, 4, 3)),
        dict(shape=(2, 3, 2, 4, 3), channels="first"),
    ],
    bench=[dict(shape=(8, 56, 56, 64)), dict(shape=(8, 7, 7, 2048), is_training=True)],
)

import functools
from typing import Any

import tensorflow as tf

from common.repairs.parts import require


def pool_channels(op: str, input: tf.Tensor, ksize: Any, data_format: str) -> tf.Tensor:
    """Replaced by the maximum of slices of the channels."""
    require(op == "MaxPool" and data_format == "NHWC" and ksize[3] > 1)
    return functools.reduce(tf.maximum, (input[..., n :: ksize[3]] for n in range(ksize[3])))

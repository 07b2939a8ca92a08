import math
from collections.abc import Callable
from typing import Any

import tensorflow as tf

from common.repairs.parts import fence, require
from common.repairs.parts.sizes import is_empty, sizes_of


def write_out_training(
    x: tf.Tensor,
    scale: tf.Tensor,
    offset: tf.Tensor,
    mean: tf.Tensor,
    variance: tf.Tensor,
    epsilon: float,
    exponential_avg_factor: float,
    data_format: str,
    is_training: bool,
) -> list[tf.Tensor]:
    """The batch's statistics and the result are now worked out step by step, in float32."""
    require(is_training)
    sizes, channels = sizes_of(x), data_format.index("C")
    axes = [axis for axis in range(len(sizes)) if axis != channels]
    count = tf.cast(math.prod(sizes[axis] for axis in axes), tf.float32)
    if is_empty(x):
        undefined = tf.fill([sizes[channels]], math.nan)
        return [fence(x), *(fence(undefined) for _ in range(4))]

    def averaged(values: tf.Tensor) -> tf.Tensor:
        return fence(tf.where(count < 1, math.nan, fence(tf.reduce_mean(fence(values), axes))))

    def spread(vector: tf.Tensor) -> tf.Tensor:
        return tf.reshape(vector, [sizes[channels], *[1] * (len(sizes) - channels - 1)])

    def running(old: tf.Tensor, new: tf.Tensor) -> tf.Tensor:
        if exponential_avg_factor == 1:
            return fence(new)
        return (1 - exponential_avg_factor) * old + exponential_avg_factor * new

    wide = tf.cast(x, tf.float32)
    own_mean = averaged(wide)
    centred = wide - spread(own_mean)
    own_variance = averaged(tf.square(centred))
    y = centred * spread(scale * tf.math.rsqrt(own_variance + epsilon)) + spread(offset)
    unbiased = own_variance * (count / tf.maximum(count - 1, 1))
    return [
        tf.cast(y, x.dtype),
        running(mean, own_mean),
        running(variance, unbiased),
        own_mean,
        own_variance,
    ]


def copy_statistics(
    original: Callable[..., Any],
    mean: tf.Tensor,
    variance: tf.Tensor,
    is_training: bool,
    used: set[str],
) -> list[tf.Tensor]:
    """The mean and the variance that it hands through are now copies."""
    require(not is_training and used - {"y"})
    return [original()[0], *(fence(each) for each in (mean, variance, mean, variance))]

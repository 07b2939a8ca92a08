import math

import tensorflow as tf

from common.repairs.parts.places import segment_sums
from common.repairs.parts.sizes import is_empty, sizes_of


def scatter_weights(arr: tf.Tensor, size: tf.Tensor, weights: tf.Tensor) -> tf.Tensor:
    """Replaced by a scatter that adds each weight to its bin."""
    count = math.prod(sizes_of(arr))
    ids, ones = tf.reshape(arr, [count]), tf.ones([count], weights.dtype)
    weights = ones if is_empty(weights) else tf.concat([tf.reshape(weights, [-1]), ones], 0)[:count]
    return segment_sums(weights, tf.where(ids < size, ids, size), size + 1)[:-1]

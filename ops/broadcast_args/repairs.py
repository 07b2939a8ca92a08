import tensorflow as tf

from common.repairs.parts.sizes import sizes_of


def pass_over_ones(s0: tf.Tensor, s1: tf.Tensor) -> tf.Tensor:
    """A size of 1 now gives way to the other, even if that is 0."""
    first, second = _lengthened(s0, s1), _lengthened(s1, s0)
    return tf.where(tf.equal(first, 1), second, first)


def _lengthened(shape: tf.Tensor, other: tf.Tensor) -> tf.Tensor:
    [own], [wanted] = sizes_of(shape), sizes_of(other)
    return tf.concat([tf.ones([tf.maximum(wanted - own, 0)], shape.dtype), shape], 0)

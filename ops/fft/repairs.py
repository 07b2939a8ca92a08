import tensorflow as tf

from common.repairs.parts import fourier


def by_real_transforms(op: str, input: tf.Tensor) -> tf.Tensor:
    """Replaced by real transforms of its two parts, which keep their digits."""
    return fourier.transform(input, op)

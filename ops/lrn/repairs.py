import tensorflow as tf

from common.repairs.parts import fence
from common.repairs.parts.sizes import is_empty, sizes_of


def write_out(
    input: tf.Tensor, depth_radius: int, bias: float, alpha: float, beta: float
) -> tf.Tensor:
    """Replaced by the sum of squares and the power that it stands for."""
    channels = sizes_of(input)[3]
    if is_empty(input):
        return fence(input)
    radius = min(depth_radius, channels - 1) if isinstance(channels, int) else depth_radius
    x = tf.cast(input, tf.float32)
    squares = tf.pad(tf.square(x), [[0, 0], [0, 0], [0, 0], [radius, radius]])
    total = tf.add_n([squares[..., n : n - 2 * radius or None] for n in range(2 * radius + 1)])
    return tf.cast(x * (bias + alpha * total) ** -beta, input.dtype)

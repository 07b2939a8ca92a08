import tensorflow as tf

from common.repairs.parts import fence


def write_out(
    x: tf.Tensor,
    h_prev: tf.Tensor,
    w_ru: tf.Tensor,
    w_c: tf.Tensor,
    b_ru: tf.Tensor,
    b_c: tf.Tensor,
) -> list[tf.Tensor]:
    """Replaced by the products and activations that it stands for."""
    reset, update = tf.split(tf.sigmoid(_layer(x, h_prev, w_ru, b_ru)), 2, axis=1)
    candidate = tf.tanh(_layer(x, h_prev * reset, w_c, b_c))
    return [reset, update, candidate, update * (h_prev - candidate) + candidate]


def _layer(x: tf.Tensor, state: tf.Tensor, weights: tf.Tensor, bias: tf.Tensor) -> tf.Tensor:
    """Fenced, so that it is not fused back into a cell."""
    return fence(tf.matmul(tf.concat([x, state], 1), weights)) + bias

import tensorflow as tf


def build(
    x: tf.Tensor,
    weights: tf.Tensor,
    other: tf.Tensor,
    then: str = "scale",
    weights_first: bool = False,
    transposed: bool = False,
    tap: bool = False,
) -> dict[str, tf.Tensor]:
    if weights_first:
        product = tf.matmul(weights, x, transpose_a=transposed)
    else:
        product = tf.matmul(x, weights, transpose_b=transposed)
    y = product * other if then == "scale" else tf.nn.relu(product + other)
    return {"y": y, "product": product} if tap else {"y": y}

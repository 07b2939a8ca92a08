import tensorflow as tf


def build(
    x: tf.Tensor,
    paddings: tf.Tensor,
    fill: float = 0,
    pool: str = "AvgPool",
    window: int = 3,
    stride: int = 1,
    padding: str = "VALID",
) -> dict[str, tf.Tensor]:
    padded = tf.pad(x, paddings, constant_values=fill)
    pooled = tf.nn.avg_pool2d if pool == "AvgPool" else tf.nn.max_pool2d
    return {"y": pooled(padded, window, stride, padding)}

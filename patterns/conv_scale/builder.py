import tensorflow as tf


def build(
    x: tf.Tensor,
    filters: tf.Tensor,
    scale: tf.Tensor,
    kind: str = "plain",
    side: str = "after",
    tap: bool = False,
) -> dict[str, tf.Tensor]:
    def convolve(image: tf.Tensor) -> tf.Tensor:
        if kind == "transposed":
            sizes = [*image.shape[:3], filters.shape[2]]
            if None in sizes:
                sizes = tf.concat([tf.shape(image)[:3], tf.shape(filters)[2:3]], 0)
            return tf.nn.conv2d_transpose(image, filters, sizes, 1, "SAME")
        op = tf.raw_ops.DepthwiseConv2dNative if kind == "depthwise" else tf.raw_ops.Conv2D
        return op(input=image, filter=filters, strides=[1, 1, 1, 1], padding="SAME")

    inner = convolve(x) if side == "after" else x * scale
    y = inner * scale if side == "after" else convolve(inner)
    return {"y": y, "inner": inner} if tap else {"y": y}

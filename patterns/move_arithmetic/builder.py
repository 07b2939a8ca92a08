import tensorflow as tf


def build(x: tf.Tensor, scale: tf.Tensor, move: str = "gather") -> dict[str, tf.Tensor]:
    sizes = tf.abs(x)
    moved = tf.reshape(sizes, [2, 2, -1]) if move == "reshape" else tf.gather(sizes, [1, 0, 0])
    return {"y": moved * scale}

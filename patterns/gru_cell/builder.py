import tensorflow as tf


def build(
    x: tf.Tensor,
    h: tf.Tensor,
    weights: tf.Tensor,
    bias: tf.Tensor,
    order: str = "rz",
    activation: str = "tanh",
    one: float = 1,
    doubled: str | None = None,
) -> dict[str, tf.Tensor]:
    """One step of TensorFlow 1's GRUCell. `doubled` changes one use of `x` or `h`, like dropout."""

    def dense(parts: list[tf.Tensor], columns: slice) -> tf.Tensor:
        return tf.concat(parts, 1) @ weights[:, columns] + bias[..., columns]

    units = tf.shape(bias)[-1] // 3
    gates = tf.split(tf.sigmoid(dense([x, h], slice(2 * units))), 2, 1)
    reset, update = (gates[order.index(gate)] for gate in "rz")
    parts = [x * 2 if doubled == "input" else x, reset * (h * 2 if doubled == "reset" else h)]
    candidate = getattr(tf.nn, activation)(dense(parts, slice(2 * units, None)))
    return {"y": (one - update) * candidate + update * (h * 2 if doubled == "kept" else h)}

import tensorflow as tf


def build(
    x: tf.Tensor,
    h: tf.Tensor,
    c: tf.Tensor,
    weights: tf.Tensor,
    bias: tf.Tensor,
    form: str = "joint",
    order: str = "icfo",
    activation: str = "tanh",
) -> dict[str, tf.Tensor]:
    """One step, with the `joint` weights of TensorFlow 1's LSTMCell or `apart` for each gate."""
    if form == "joint":
        gates = dict(zip(order, tf.split(tf.concat([x, h], 1) @ weights + bias, 4, 1), strict=True))
        gates["f"] += 1  # the forget bias
    else:
        units = tf.shape(bias)[0] // 4
        parts = zip(order, tf.split(weights, 4, 1), tf.split(bias, 4), strict=True)
        gates = {gate: x @ w[:-units] + b + h @ w[-units:] for gate, w, b in parts}
    squash = getattr(tf.nn, activation)
    state = tf.sigmoid(gates["i"]) * squash(gates["c"]) + tf.sigmoid(gates["f"]) * c
    return {"y": squash(state) * tf.sigmoid(gates["o"]), "state": state}

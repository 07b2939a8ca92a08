import tensorflow as tf

from common.engines.tf_parts import after


def build(x: tf.Tensor, place: str = "before") -> dict[str, tf.Tensor]:
    no_op = tf.raw_ops.NoOp
    if place == "apart":  # as an initialiser that is left in a frozen graph
        no_op()
        return {"y": tf.expand_dims(x, 0)}
    gates = {
        "before": no_op,
        "after_input": lambda: after(x, no_op),
        "after_branch": lambda: after(tf.stack([x, x]), no_op),  # which nothing else reads
        "chained": lambda: after(after(x, no_op), no_op),
    }
    return {"y": after(gates[place](), tf.expand_dims, input=x, axis=0)}

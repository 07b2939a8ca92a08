import tensorflow as tf


def build(text: tf.Tensor, pattern: str) -> dict[str, tf.Tensor]:
    matches = tf.raw_ops.StaticRegexFullMatch(input=text, pattern=pattern)
    return {"matches": tf.expand_dims(matches, 0)}  # an output that is a bare constant is dropped

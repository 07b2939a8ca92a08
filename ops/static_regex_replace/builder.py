import tensorflow as tf


def build(
    text: tf.Tensor, pattern: str, rewrite: str, replace_global: bool = True
) -> dict[str, tf.Tensor]:
    attrs = dict(pattern=pattern, rewrite=rewrite, replace_global=replace_global)
    return {"replaced": tf.raw_ops.StaticRegexReplace(input=text, **attrs)}

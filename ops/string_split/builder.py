import tensorflow as tf


def build(text: tf.Tensor, sep: tf.Tensor, maxsplit: int = -1) -> dict[str, tf.Tensor]:
    places, pieces, sizes = tf.raw_ops.StringSplitV2(input=text, sep=sep, maxsplit=maxsplit)
    return {"places": places, "pieces": pieces, "sizes": sizes}

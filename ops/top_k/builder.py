import tensorflow as tf


def build(
    x: tf.Tensor, k: tf.Tensor, sorted: bool = True, index_type: str = "int32"
) -> dict[str, tf.Tensor]:
    top, places = tf.raw_ops.TopKV2(input=x, k=k, sorted=sorted, index_type=index_type)
    return {"top": top, "places": places}

import tensorflow as tf


def build(
    x: tf.Tensor,
    weights: tf.Tensor,
    scale: tf.Tensor,
    mask: tf.Tensor | None = None,
    scaled: str = "scores",
    axis: int = -1,
    tap: bool = False,
) -> dict[str, tf.Tensor]:
    """Self-attention: OpenVINO fuses it only if it can tell that the batch sizes are equal."""
    queries, keys, values = (x @ part for part in tf.unstack(weights, 3))
    queries = queries * scale if scaled == "queries" else queries
    scores = tf.matmul(queries, keys * scale if scaled == "keys" else keys, transpose_b=True)
    scores = scores * scale if scaled == "scores" else scores
    if mask is not None:
        scores = tf.where(mask, scores, -1e4) if mask.dtype == tf.bool else scores + mask
    shares = tf.nn.softmax(scores, axis)
    return {"y": shares @ values, "shares": shares} if tap else {"y": shares @ values}

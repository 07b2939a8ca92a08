from typing import Any

import tensorflow as tf


def build(
    logits: tf.Tensor, places: tf.Tensor, labels: tf.Tensor, lengths: tf.Tensor,
    result: str = "loss", **attrs: Any,
) -> dict[str, tf.Tensor]:  # fmt: skip
    found = tf.raw_ops.CTCLoss(
        inputs=logits, labels_indices=places, labels_values=labels, sequence_length=lengths, **attrs
    )
    return {result: getattr(found, result)}

from typing import Any

import tensorflow as tf


def build(
    boxes: tf.Tensor, scores: tf.Tensor, each: tf.Tensor, total: tf.Tensor, iou: tf.Tensor,
    least: tf.Tensor, **attrs: Any,
) -> dict[str, tf.Tensor]:  # fmt: skip
    results = tf.raw_ops.CombinedNonMaxSuppression(
        boxes=boxes,
        scores=scores,
        max_output_size_per_class=each,
        max_total_size=total,
        iou_threshold=iou,
        score_threshold=least,
        **attrs,
    )
    return dict(zip(("found", "found_scores", "classes", "count"), results, strict=True))

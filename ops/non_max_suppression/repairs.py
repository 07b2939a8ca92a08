from typing import Any

import tensorflow as tf

from common.repairs.parts import fence
from common.repairs.parts.folding import folded
from common.repairs.parts.sizes import is_empty, sizes_of


def adjust_operands(
    op: str,
    boxes: tf.Tensor,
    scores: tf.Tensor,
    max_output_size: tf.Tensor,
    iou_threshold: Any,
    score_threshold: Any = tf.float32.min,
    soft_nms_sigma: Any = 0.0,
    pad_to_max_output_size: bool = False,
) -> list[tf.Tensor]:
    """Its thresholds and boxes are now put so that OpenVINO keeps the boxes that TensorFlow does,
    and those are counted afterwards."""
    dtype, scores = scores.dtype, tf.cast(scores, tf.float32)
    boxes = tf.reshape(tf.cast(boxes, tf.float32), [sizes_of(scores)[0], 4])
    overlap, least, sigma = (
        tf.cast(x, tf.float32) for x in (iou_threshold, score_threshold, soft_nms_sigma)
    )
    operands = (boxes, scores, max_output_size, overlap, least, sigma)
    is_constant = all(tf.get_static_value(folded(x)) is not None for x in operands)
    if not is_constant:
        overlap = _next_above(overlap)
        if tf.get_static_value(sigma) != 0 and not is_empty(boxes):
            boxes = _without_flat_ones(boxes)
    results = tf.raw_ops.NonMaxSuppressionV5(
        boxes=boxes,
        scores=scores,
        max_output_size=max_output_size,
        iou_threshold=overlap,
        score_threshold=least,
        soft_nms_sigma=sigma,
    )[:2]
    kept, kept_scores = [fence(folded(x)) if is_constant else x for x in results]
    count = tf.size(kept)
    if pad_to_max_output_size:
        kept, kept_scores = (_padded(x, max_output_size) for x in (kept, kept_scores))
    if op.endswith("V5"):
        return [kept, tf.cast(kept_scores, dtype), fence(count)]
    return [kept, fence(count)] if op.endswith("V4") else [kept]


def _next_above(x: tf.Tensor) -> tf.Tensor:
    """What is added is from 5/8 to 5/4 of the gap to the next float32."""
    return x + tf.maximum(x * (1.25 * 2.0**-24), 2.0**-126)


def _without_flat_ones(boxes: tf.Tensor) -> tf.Tensor:
    """A box of no area overlaps nothing, and so does one of a row that lies beyond all others."""
    top, left, bottom, right = tf.unstack(boxes, axis=1)
    is_flat = tf.equal((bottom - top) * (right - left), 0)
    beyond = 2 * tf.reduce_max(tf.concat([tf.reshape(tf.abs(boxes), [-1]), [1.0]], 0))
    numbers = tf.cast(tf.range(sizes_of(boxes)[0]), tf.float32)
    apart = tf.expand_dims(numbers, 1) * [0, 1, 0, 1] + (beyond * [1, 0, 2, 0] + [0, 0, 0, 1])
    return tf.where(tf.expand_dims(is_flat, 1), apart, boxes)


def _padded(x: tf.Tensor, length: tf.Tensor) -> tf.Tensor:
    return tf.reshape(tf.concat([x, tf.zeros([length], x.dtype)], 0)[:length], [length])

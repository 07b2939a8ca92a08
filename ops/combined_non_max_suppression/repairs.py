from collections.abc import Callable
from typing import Any

import tensorflow as tf

from common.repairs.parts import openvino_op, require
from common.repairs.parts.folding import folded
from common.repairs.parts.sizes import blank, is_empty, sizes_of

_LOWEST = float(tf.float32.min)


def suppressed_by_class(
    boxes: tf.Tensor, scores: tf.Tensor, max_output_size_per_class: tf.Tensor,
    max_total_size: tf.Tensor, iou_threshold: tf.Tensor, score_threshold: tf.Tensor,
    pad_per_class: bool, clip_boxes: bool, original: Callable[..., Any],
) -> list[tf.Tensor]:  # fmt: skip
    """Replaced by OpenVINO's NonMaxSuppression, and a choice of each image's best boxes.

    Equal scores, which TensorFlow takes in no fixed order, may be taken in another.
    """
    require(any(tf.get_static_value(x) is None for x in (boxes, scores)))  # or it cannot compile
    boxes, scores = (
        tf.ensure_shape(boxes, [None, None, None, 4]),
        tf.ensure_shape(scores, [None] * 3),
    )
    if not scores.shape[1]:  # a box that is never chosen, so that there is one to gather
        boxes = tf.pad(boxes, [[0, 0], [0, 1], [0, 0], [0, 0]])
        scores = tf.pad(scores, [[0, 0], [0, 1], [0, 0]], constant_values=float("-inf"))
    if is_empty(scores):
        return [blank(each) for each in original()]
    images, anchors, classes = sizes_of(scores)
    per_class, total = tf.minimum(max_output_size_per_class, max_total_size), max_total_size
    if pad_per_class:
        total = folded(tf.minimum(total, per_class * classes))
    per_class = folded(tf.minimum(per_class, anchors))

    group, anchor, score = _survivors(boxes, scores, per_class, iou_threshold, score_threshold)
    is_real = tf.cast(group >= 0, tf.int32)
    group, anchor = tf.maximum(group, 0), tf.maximum(anchor, 0)
    counts = tf.zeros([images * classes], tf.int32)
    counts = tf.tensor_scatter_nd_add(counts, group[:, None], is_real)
    counts = tf.reduce_sum(tf.reshape(counts, [images, classes]), 1)
    best = _best(score, counts, folded(tf.maximum(per_class * classes, total)), total)
    is_found = folded(tf.range(total)) < counts[:, None]

    image = folded(tf.range(images)[:, None])
    kind = tf.where(is_found, tf.gather(group, best) - image * classes, 0)
    sets = sizes_of(boxes)[2]
    row = (image * anchors + tf.gather(anchor, best)) * sets + tf.minimum(kind, sets - 1)
    found = tf.gather(tf.reshape(boxes, [-1, 4]), row)
    return [
        tf.where(is_found[..., None], tf.clip_by_value(found, 0, 1) if clip_boxes else found, 0.0),
        tf.where(is_found, tf.gather(score, best), 0.0),
        tf.cast(kind, tf.float32),
        tf.minimum(counts, total),
    ]


def _survivors(
    boxes: tf.Tensor, scores: tf.Tensor, most: tf.Tensor, overlap: tf.Tensor, least: tf.Tensor
) -> list[tf.Tensor]:
    """Each one's image * classes + class, its anchor and its score, in the order of the first.

    A row of -1 comes last, so that none of these is empty.
    """
    images, anchors, classes = sizes_of(scores)
    boxes, scores, groups = (
        tf.transpose(boxes, [0, 2, 1, 3]),
        tf.transpose(scores, [0, 2, 1]),
        classes,
    )
    if boxes.shape[1] != 1:  # each class has its own boxes, and so passes for an image
        boxes, groups = tf.broadcast_to(boxes, [images, classes, anchors, 4]), 1
    # OpenVINO drops a box whose overlap equals the threshold, so it gets the next float.
    overlap = tf.maximum(overlap + overlap * (1.25 * 2.0**-24), 2.0**-126)
    operands = [tf.reshape(boxes, [-1, anchors, 4]), tf.reshape(scores, [-1, groups, anchors])]
    places, kept, _ = openvino_op(
        "opset9.NonMaxSuppression",
        [*operands, most, folded(overlap), folded(least)],
        [
            tf.TensorSpec([None, 3], tf.int32),
            tf.TensorSpec([None, 3]),
            tf.TensorSpec([1], tf.int32),
        ],
        box_encoding="corner",
        sort_result_descending=False,
        output_type="i32",
    )
    image, kind, anchor = tf.unstack(tf.concat([places, [[-1] * 3]], 0), axis=1)
    return [image * groups + kind, anchor, tf.concat([kept, [[0.0] * 3]], 0)[:, 2]]


def _best(scores: tf.Tensor, counts: tf.Tensor, room: Any, total: tf.Tensor) -> tf.Tensor:
    """For each image, which has the next `counts` of the scores, the places of its highest."""
    starts, slots = tf.cumsum(counts, exclusive=True)[:, None], folded(tf.range(room))
    last = tf.size(scores) - 1
    own = tf.gather(scores, tf.minimum(starts + slots, last))
    order = tf.math.top_k(tf.where(slots < counts[:, None], own, _LOWEST), total).indices
    return tf.minimum(starts + order, last)

import math
from collections.abc import Callable
from typing import Any

import tensorflow as tf

from common.repairs.parts import fence, require
from common.repairs.parts.folding import folded
from common.repairs.parts.sizes import sizes_of


def sum_within_lengths(
    original: Callable[..., Any], inputs: tf.Tensor, sequence_length: tf.Tensor
) -> list[tf.Tensor]:
    """The log probability is now a column of the best scores, summed within each row's length."""
    *decoded, _ = original()
    scores = tf.cast(inputs, tf.float32)
    is_impossible = tf.reduce_all(tf.equal(scores, -math.inf), 2)
    best = tf.where(is_impossible, -math.inf, tf.reduce_max(scores, 2))
    counts = tf.expand_dims(tf.range(sizes_of(inputs)[0]), 1) < sequence_length
    total = tf.reduce_sum(tf.where(counts, -best, 0.0), 0)
    return [*decoded, tf.cast(tf.expand_dims(total, 1), inputs.dtype)]


def count_blank_from_start(
    original: Callable[..., Any], inputs: tf.Tensor, blank_index: int
) -> Any:
    """The blank is now counted from the first class."""
    classes = sizes_of(inputs)[2]
    require(blank_index < 0 and isinstance(classes, int))
    return original(blank_index=classes + blank_index)


def decode_now(
    inputs: tf.Tensor, sequence_length: tf.Tensor, merge_repeated: bool, blank_index: int
) -> list[tf.Tensor]:
    """Replaced by its results, which are constant."""
    require(all(tf.get_static_value(x) is not None for x in (inputs, sequence_length)))
    decoded = tf.raw_ops.CTCGreedyDecoder(
        inputs=inputs,
        sequence_length=sequence_length,
        merge_repeated=merge_repeated,
        blank_index=blank_index,
    )
    return [fence(folded(each)) for each in decoded]

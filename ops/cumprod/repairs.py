from collections.abc import Callable
from typing import Any

import tensorflow as tf

from common.repairs.parts import constant_of, rank_of, require
from common.repairs.parts.folding import folded, halving
from common.repairs.parts.sizes import blank, is_empty, sizes_of


def doubling_scan(
    x: tf.Tensor, axis: tf.Tensor, exclusive: bool, reverse: bool, original: Callable[..., Any]
) -> tf.Tensor:
    """Replaced, for a constant axis, by products with shifted copies, one for each power of two.

    The factors meet in another order, so the product of each run of them must fit the type.
    """
    require(not x.dtype.is_complex)
    if is_empty(x):
        return blank(original())
    along = int(constant_of(axis)) % rank_of(x)
    length, spread = sizes_of(x)[along], (..., *[None] * (rank_of(x) - along - 1))

    def shifted(factors: tf.Tensor, by: Any) -> tf.Tensor:
        source = tf.range(length) + (by if reverse else -by)
        is_inside = (source >= 0) & (source < length)
        found = tf.gather(factors, folded(tf.where(is_inside, source, 0)), axis=along)
        return tf.where(folded(is_inside[spread]), found, tf.ones([], factors.dtype))

    start = tf.cast(x, tf.float32) if x.dtype.is_floating else x
    start = shifted(start, 1) if exclusive else start
    return tf.cast(halving(length, lambda now, by: now * shifted(now, by), start), x.dtype)

from collections.abc import Callable
from typing import Any

import tensorflow as tf

from common.repairs.parts import rank_of
from common.repairs.parts.sizes import sizes_of


def write_in_full(
    original: Callable[..., Any], sparse_indices: tf.Tensor, sparse_values: tf.Tensor
) -> Any:
    """The indices are now a matrix, with a value for each of its rows."""
    if rank_of(sparse_indices) < 2:
        sparse_indices = tf.reshape(sparse_indices, [-1, 1])
    if rank_of(sparse_values) == 0:
        sparse_values = tf.fill(sizes_of(sparse_indices)[:1], sparse_values)
    return original(sparse_indices=sparse_indices, sparse_values=sparse_values)

import itertools

import tensorflow as tf

from common.repairs.parts import constant_of, rank_of, require
from common.repairs.parts.sizes import choose, listed, sizes_of


def slice_each_part(
    value: tf.Tensor, split_dim: tf.Tensor, num_split: int, size_splits: tf.Tensor | None = None
) -> list[tf.Tensor]:
    """Replaced by a slice for each part."""
    require(size_splits is not None)
    axis = int(constant_of(split_dim).item()) % rank_of(value)
    given = listed(tf.reshape(size_splits, [num_split]))
    rest = sizes_of(value)[axis] - sum(given) - 1  # the -1 that stands for it is in the sum
    ends = itertools.accumulate((choose(size < 0, rest, size) for size in given), initial=0)
    return [value[(*[slice(None)] * axis, slice(*part))] for part in itertools.pairwise(ends)]

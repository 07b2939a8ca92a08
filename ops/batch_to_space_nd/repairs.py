import math

import tensorflow as tf

from common.repairs.parts import require
from common.repairs.parts.sizes import listed, regrouped, sizes_of, whole_quotient


def reshape_and_crop(input: tf.Tensor, block_shape: tf.Tensor, crops: tf.Tensor) -> tf.Tensor:
    """Replaced by a Reshape, a Transpose and a slice."""
    require(block_shape.shape.is_fully_defined())
    count = block_shape.shape[0]
    blocks, cuts = listed(block_shape), listed(tf.reshape(crops, [2 * count]))
    batch, *sizes = sizes_of(input)
    batch = whole_quotient(batch, math.prod(blocks))
    grown = [size * block for size, block in zip(sizes, blocks, strict=False)]
    pairs = (axis for n in range(count) for axis in (count + 1 + n, n))
    order = [count, *pairs, *range(2 * count + 1, count + 1 + len(sizes))]
    y = regrouped(input, [*blocks, batch, *sizes], order, [batch, *grown, *sizes[count:]])
    return y[(slice(None), *(slice(cuts[2 * n], grown[n] - cuts[2 * n + 1]) for n in range(count)))]

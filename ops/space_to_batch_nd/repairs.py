import itertools
import math

import tensorflow as tf

from common.repairs.parts import fence, require
from common.repairs.parts.sizes import listed, regrouped, sizes_of, whole_quotient


def pad_and_reshape(input: tf.Tensor, block_shape: tf.Tensor, paddings: tf.Tensor) -> tf.Tensor:
    """Replaced by a Pad, a Reshape and a Transpose."""
    require(block_shape.shape.is_fully_defined() and input.dtype != tf.string)
    count = block_shape.shape[0]
    blocks, pads = listed(block_shape), listed(tf.reshape(paddings, [2 * count]))
    batch, *sizes = sizes_of(input)
    margins, rest = list(zip(pads[::2], pads[1::2], strict=True)), sizes[count:]
    padded = tf.pad(input, [(0, 0), *margins, *[(0, 0)] * len(rest)])
    steps = [whole_quotient(sizes[n] + sum(margins[n]), blocks[n]) for n in range(count)]
    split = [batch, *itertools.chain(*zip(steps, blocks, strict=True)), *rest]
    end = 2 * count + 1
    order = [*range(2, end, 2), 0, *range(1, end, 2), *range(end, len(split))]
    # Unfenced, the three are fused back into the op.
    return regrouped(fence(padded), split, order, [batch * math.prod(blocks), *steps, *rest])

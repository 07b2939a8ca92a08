import tensorflow as tf

from common.repairs.parts import require
from common.repairs.parts.sizes import regrouped, sizes_of, whole_quotient


def reshape_blocks(input: tf.Tensor, block_size: int, data_format: str) -> tf.Tensor:
    """Replaced by a Reshape and a Transpose."""
    require(data_format == "NHWC")
    batch, height, width, depth = sizes_of(input)
    rows, columns = whole_quotient(height, block_size), whole_quotient(width, block_size)
    split = [batch, rows, block_size, columns, block_size, depth]
    joined = [batch, rows, columns, depth * block_size**2]
    return regrouped(input, split, [0, 1, 3, 2, 4, 5], joined)

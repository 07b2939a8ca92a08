import tensorflow as tf

from common.repairs.parts import require
from common.repairs.parts.sizes import regrouped, sizes_of, whole_quotient


def reshape_blocks(input: tf.Tensor, block_size: int, data_format: str) -> tf.Tensor:
    """Replaced by a Reshape and a Transpose."""
    require(data_format in ("NHWC", "NCHW"))
    sizes = dict(zip(data_format, sizes_of(input), strict=True))
    batch, rows, columns = sizes["N"], sizes["H"], sizes["W"]
    block, depth = [block_size, block_size], whole_quotient(sizes["C"], block_size**2)
    grown = [rows * block_size, columns * block_size]
    if data_format == "NHWC":
        split = [batch, rows, columns, *block, depth]
        return regrouped(input, split, [0, 1, 3, 2, 4, 5], [batch, *grown, depth])
    split = [batch, *block, depth, rows, columns]
    return regrouped(input, split, [0, 3, 4, 1, 5, 2], [batch, depth, *grown])

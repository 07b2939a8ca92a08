import tensorflow as tf

from common.repairs.parts import can_be_fenced, fence, require
from common.repairs.parts.places import flat_rows, rows_at
from common.repairs.parts.sizes import is_empty


def gather_each_part(
    data: tf.Tensor, partitions: tf.Tensor, num_partitions: int
) -> list[tf.Tensor]:
    """Each part is now gathered from the rows that have its id."""
    require(can_be_fenced(data))
    rows, ids = flat_rows(data, partitions)
    if is_empty(ids):
        return [fence(rows) for _ in range(num_partitions)]
    return [fence(rows_at(rows, tf.where(tf.equal(ids, n))[:, 0])) for n in range(num_partitions)]

from collections.abc import Sequence

import tensorflow as tf

from common.repairs.parts import can_be_fenced, require
from common.repairs.parts.places import flat_rows, last_writers, rows_at, segment_count
from common.repairs.parts.sizes import sizes_of, zeros


def gather_last_rows(indices: Sequence[tf.Tensor], data: Sequence[tf.Tensor]) -> tf.Tensor:
    """Each row of the result is now gathered from the last one that names it, or else is zeros."""
    require(can_be_fenced(data[0]))
    pieces, places = zip(*map(flat_rows, data, indices), strict=True)
    ids = tf.concat(places, 0)
    rows = tf.concat([zeros([1, *sizes_of(pieces[0])[1:]], data[0].dtype), *pieces], 0)
    return rows_at(rows, last_writers(ids, segment_count(ids)) + 1)

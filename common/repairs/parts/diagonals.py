"""Writes and reads the diagonals of matrices, packed as TensorFlow's MatrixDiag ops pack them."""

from dataclasses import dataclass
from typing import Any

import tensorflow as tf

from common.repairs.parts import constant_of, rank_of, require
from common.repairs.parts.folding import folded
from common.repairs.parts.sizes import is_empty, sizes_of


@dataclass(frozen=True)
class Band:
    """The diagonals from `low` to `high` of a matrix. Any of the numbers may be a tensor."""

    low: Any
    high: Any
    rows: Any
    columns: Any
    align: str

    @property
    def longest(self) -> tf.Tensor:
        return self._length(self.high, self.low)

    def start(self, diagonal: tf.Tensor) -> tf.Tensor:
        """Where each diagonal begins in its packed row."""
        above, below = (side == "RIGHT" for side in self.align.split("_"))
        is_right = tf.where(diagonal > 0, int(above), int(below))
        return is_right * (self.longest - self._length(diagonal, diagonal))

    def _length(self, high: Any, low: Any) -> tf.Tensor:
        return tf.minimum(self.rows + tf.minimum(high, 0), self.columns - tf.maximum(low, 0))


def matrix_of(
    diagonal: tf.Tensor, k: tf.Tensor, rows: Any, columns: Any, padding: tf.Tensor, align: str
) -> tf.Tensor:
    """A size of -1 is the least that holds the diagonals."""
    low, high, is_single = _ends(k)
    sizes = sizes_of(diagonal)
    least = sizes[-1] - tf.minimum(high, 0), sizes[-1] + tf.maximum(low, 0)
    is_square = (rows < 0) & (columns < 0)
    rows, columns = (
        folded(tf.where(is_square, tf.maximum(*least), tf.maximum(given, needed)))
        for given, needed in zip((rows, columns), least, strict=True)
    )
    return _written(diagonal, padding, Band(low, high, rows, columns, align), is_single)


def with_diagonals(matrix: tf.Tensor, diagonal: tf.Tensor, k: Any, align: str) -> tf.Tensor:
    low, high, _ = _ends(k)
    rows, columns = sizes_of(matrix)[-2:]
    is_single = rank_of(diagonal) < rank_of(matrix)
    return _written(diagonal, matrix, Band(low, high, rows, columns, align), is_single)


def diagonals_of(matrix: tf.Tensor, k: Any, padding: Any, align: str) -> tf.Tensor:
    _require_plain(matrix)
    low, high, is_single = _ends(k)
    *batch, rows, columns = sizes_of(matrix)
    band = Band(low, high, rows, columns, align)
    diagonal = high if is_single else tf.range(high, low - 1, -1)[:, None]
    step = tf.range(folded(band.longest)) - band.start(diagonal)
    row, column = step - tf.minimum(diagonal, 0), step + tf.maximum(diagonal, 0)
    is_inside = (step >= 0) & (row < rows) & (column < columns)
    place = folded(tf.where(is_inside, row * columns + column, 0))
    found = tf.gather(tf.reshape(matrix, [*batch, rows * columns]), place, axis=len(batch))
    return found if is_single else tf.where(folded(is_inside), found, padding)


def _written(packed: tf.Tensor, rest: tf.Tensor, band: Band, is_single: bool) -> tf.Tensor:
    _require_plain(packed)
    row, column = tf.range(band.rows)[:, None], tf.range(band.columns)
    diagonal = column - row
    is_inside = folded((diagonal >= band.low) & (diagonal <= band.high))
    if is_single:  # one row of values, which the choice below repeats
        place = (column - tf.maximum(band.low, 0))[None]
        place = tf.minimum(tf.maximum(place, 0), band.longest - 1)
    else:
        *batch, count, length = sizes_of(packed)
        packed = tf.reshape(packed, [*batch, count * length])
        place = (band.high - diagonal) * length + band.start(diagonal) + tf.minimum(row, column)
        place = tf.where(is_inside, place, 0)
    return tf.where(is_inside, tf.gather(packed, folded(place), axis=rank_of(packed) - 1), rest)


def _ends(k: Any) -> tuple[tf.Tensor, tf.Tensor, bool]:
    """Whether they are one diagonal decides the ranks, so a pair must be constant."""
    k = tf.convert_to_tensor(k)
    is_single = k.shape.num_elements() == 1 or len(set(constant_of(k).flat)) == 1
    k = tf.reshape(k, [-1])
    return folded(k[0]), folded(k[-1]), is_single


def _require_plain(tensor: tf.Tensor) -> None:
    require(not tensor.dtype.is_complex and tensor.dtype != tf.string)
    require(not is_empty(tensor))

import tensorflow as tf

from common.repairs.integers import as_signed
from common.repairs.parts import fence, rank_of, require

_MOST_OPEN_TERMS = 2**16


def exact_integers(
    a: tf.Tensor | None = None,
    b: tf.Tensor | None = None,
    x: tf.Tensor | None = None,
    y: tf.Tensor | None = None,
    transpose_a: bool = False,
    transpose_b: bool = False,
    adj_x: bool = False,
    adj_y: bool = False,
    Tout: str | None = None,
) -> tf.Tensor:
    """Multiplied a few bits at a time, which is exact for every value that int32 holds. If the
    inner size is open, it may be up to 65,536."""
    left, right = (each for each in (a, b, x, y) if each is not None)
    flips = {"transpose_a": transpose_a or adj_x, "transpose_b": transpose_b or adj_y}
    terms = _inner_size(left, right, **flips)
    terms = _MOST_OPEN_TERMS if terms is None else terms
    require(0 < terms <= 2**22)
    width = (24 - (terms - 1).bit_length()) // 2  # so that float32 holds each sum
    products = [
        fence(tf.cast(tf.matmul(one, other, **flips), tf.int32)) * _power_of_two(low + high)
        for low, one in _digits(left, width).items()
        for high, other in _digits(right, width).items()
        if low + high < 32
    ]
    return tf.cast(sum(products[1:], products[0]), Tout or left.dtype)


def _inner_size(a: tf.Tensor, b: tf.Tensor, transpose_a: bool, transpose_b: bool) -> int | None:
    require(rank_of(a) and rank_of(b))
    size: int | None = a.shape[-2 if transpose_a else -1]
    return b.shape[-1 if transpose_b else -2] if size is None else size


def _digits(x: tf.Tensor, width: int) -> dict[int, tf.Tensor]:
    """As floats, by the place of their lowest bit. Fenced, so that none is taken for weights."""
    x = tf.cast(as_signed(x), tf.int32)
    shifted = {place: tf.bitwise.right_shift(x, place) for place in range(0, 32, width)}
    return {
        place: fence(tf.cast(tf.bitwise.bitwise_and(each, 2**width - 1), tf.float32))
        for place, each in shifted.items()
    }


def _power_of_two(exponent: int) -> int:
    return -(2**31) if exponent == 31 else 1 << exponent

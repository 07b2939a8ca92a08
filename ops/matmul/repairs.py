from collections.abc import Callable

import tensorflow as tf

from common.repairs.parts import fence, integers, rank_of, require, sizes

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
    lefts, rights = integers.digits(left, width), integers.digits(right, width)
    products = (
        (low + high, tf.matmul(one, other, **flips))
        for low, one in lefts.items()
        for high, other in rights.items()
        if low + high < 32
    )
    return integers.wrapped(integers.from_digits(products), tf.as_dtype(Tout or left.dtype))


def cast_first(
    original: Callable[..., tf.Tensor], x: tf.Tensor, y: tf.Tensor, Tout: str
) -> tf.Tensor:
    """The operands are now cast to the type of the result first."""
    return original(x=fence(tf.cast(x, Tout)), y=fence(tf.cast(y, Tout)))


def zeros(original: Callable[..., tf.Tensor]) -> tf.Tensor:
    """Replaced by zeros, since an operand is empty."""
    product = original()
    require(product.shape.is_fully_defined())
    return fence(sizes.zeros(product.shape, product.dtype))


def hide_weights(
    original: Callable[..., tf.Tensor],
    a: tf.Tensor | None = None,
    b: tf.Tensor | None = None,
    x: tf.Tensor | None = None,
    y: tf.Tensor | None = None,
) -> tf.Tensor:
    """The weights now seem to depend on the input, so they take the kernel for two inputs."""
    left, right = (each for each in (a, b, x, y) if each is not None)
    if left.shape.is_fully_defined():
        require(sizes.is_empty(left) or sizes.is_empty(right))
        return zeros(original)
    nothing = tf.minimum(fence(tf.size(left)), 0)
    if not sizes.is_empty(right):
        right += tf.cast(nothing, right.dtype)
        return original(b=right, y=right)
    # The plugin cannot convert an empty operand, as it would have to for any other type.
    left, right = tf.cast(left, tf.float32), tf.zeros(tf.shape(right) + nothing)
    return tf.cast(original(a=left, b=right, x=left, y=right, Tout="float32"), original().dtype)


def _inner_size(a: tf.Tensor, b: tf.Tensor, transpose_a: bool, transpose_b: bool) -> int | None:
    require(rank_of(a) and rank_of(b))
    size: int | None = a.shape[-2 if transpose_a else -1]
    return b.shape[-1 if transpose_b else -2] if size is None else size

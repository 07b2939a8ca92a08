import string
from collections.abc import Callable

import tensorflow as tf

from common.repairs.parts import fence, rank_of, require, sizes


def letters(original: Callable[..., tf.Tensor], equation: str) -> tf.Tensor:
    """Its labels are now letters."""
    unused = (letter for letter in string.ascii_letters if letter not in equation)
    odd = sorted(set(equation) - set(string.ascii_letters + ",.-> "))
    return original(equation=equation.translate(dict(zip(map(ord, odd), unused, strict=False))))


def spread_diagonal(original: Callable[..., tf.Tensor], equation: str) -> tf.Tensor:
    """Each label is now given once, and the result is spread along the diagonal."""
    operands, _, labels = equation.partition("->")
    require("." not in labels and len(set(labels)) < len(labels))
    result = original(equation=f"{operands}->{''.join(dict.fromkeys(labels))}")
    for axis, label in enumerate(labels):
        if (first := labels.index(label)) < axis:
            result = _along_diagonal(tf.expand_dims(result, axis), first, axis)
    return result


def zeros(original: Callable[..., tf.Tensor]) -> tf.Tensor:
    """Replaced by zeros, since an operand is empty."""
    product = original()
    require(product.shape.is_fully_defined())
    return fence(sizes.zeros(product.shape, product.dtype))


def _along_diagonal(x: tf.Tensor, first: int, second: int) -> tf.Tensor:
    """The second axis has size 1, and grows to the size of the first."""
    places, rank = tf.range(tf.shape(x)[first]), rank_of(x)
    rows, columns = (tf.reshape(places, [-1] + [1] * (rank - 1 - n)) for n in (first, second))
    return tf.where(tf.equal(rows, columns), x, sizes.zeros([], x.dtype))

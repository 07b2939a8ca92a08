"""A complex Fourier transform from real ones, whose kernel keeps its digits at any length."""

import numpy as np
import tensorflow as tf

from common.repairs.parts import fence, rank_of, require
from common.repairs.parts.sizes import is_empty

Parts = tuple[tf.Tensor, tf.Tensor]  # real and imaginary


def transform(x: tf.Tensor, op: str) -> tf.Tensor:
    """What the op, such as FFT or IFFT2D, gives. The sizes that it transforms must be declared."""
    rank = rank_of(x)
    axes = range(rank - (int(op[-2]) if op.endswith("D") else 1), rank)
    lengths = [x.shape[axis] for axis in axes]
    require(x.dtype == tf.complex64 and all(lengths) and not is_empty(x))
    require(any(length.bit_count() > 1 for length in lengths))
    is_inverse = op.startswith("I")
    real, imag = tf.math.real(x), tf.math.imag(x)
    if is_inverse:  # the forward transform, with the parts swapped before and after
        real, imag = imag, real
    for axis in axes:
        (a, b), (c, d) = _of_real(real, axis), _of_real(imag, axis)
        real, imag = a - d, b + c
    size = float(np.prod(lengths))
    return tf.complex(imag / size, real / size) if is_inverse else tf.complex(real, imag)


def _of_real(x: tf.Tensor, axis: int) -> Parts:
    """The whole spectrum along one axis. Its upper half is the conjugate of the lower, mirrored."""
    length, swap = x.shape[axis], list(range(rank_of(x)))
    swap[axis], swap[-1] = swap[-1], swap[axis]
    half = tf.signal.rfft(fence(tf.transpose(x, swap)))
    places = np.arange(length)
    mirrored, signs = np.minimum(places, length - places), np.where(2 * places > length, -1, 1)
    real = tf.gather(fence(tf.math.real(half)), mirrored, axis=len(swap) - 1)
    imag = tf.gather(fence(tf.math.imag(half)), mirrored, axis=len(swap) - 1) * signs.astype("f")
    return tf.transpose(fence(real), swap), tf.transpose(fence(imag), swap)

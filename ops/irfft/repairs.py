from collections.abc import Callable
from typing import Any

import tensorflow as tf

from common.repairs.parts import require
from common.repairs.parts.sizes import listed, whole_quotient


def crop_first(
    original: Callable[..., Any], op: str, input: tf.Tensor, fft_length: tf.Tensor
) -> Any:
    """The spectrum is now cut to fft_length first."""
    require(op == "IRFFT3D")
    depth, rows, length = listed(tf.reshape(fft_length, [3]))
    kept = (..., slice(depth), slice(rows), slice(whole_quotient(length, 2) + 1))
    return original(input=tf.complex(tf.math.real(input)[kept], tf.math.imag(input)[kept]))

import tensorflow as tf

from common.repairs.parts import floats, require


def keep_sign_of_zero(input: tf.Tensor) -> tf.Tensor:
    """The imaginary part is now multiplied by -1, which turns 0 into -0."""
    require(input.dtype.is_complex)
    return tf.complex(tf.math.real(input), floats.negated(tf.math.imag(input)))

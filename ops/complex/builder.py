import tensorflow as tf


def build(real: tf.Tensor, imag: tf.Tensor, followed: bool = True) -> dict[str, tf.Tensor]:
    paired = tf.complex128 if real.dtype == tf.float64 else tf.complex64
    z = tf.raw_ops.Complex(real=real, imag=imag, Tout=paired)
    # Without another op, the parts are only handed back.
    return {"z": tf.expand_dims(z, 0) if followed else z}

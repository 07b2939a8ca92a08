import tensorflow as tf


def build(
    x: tf.Tensor, fft_length: tf.Tensor, op: str = "IRFFT", pad: bool = False
) -> dict[str, tf.Tensor]:
    if pad:  # the kernel refuses a short input, which tf.signal pads for it
        return {"y": getattr(tf.signal, op.lower())(x, fft_length)}
    return {"y": getattr(tf.raw_ops, op)(input=x, fft_length=fft_length, Treal=x.dtype.real_dtype)}

import tensorflow as tf


def build(frames: tf.Tensor, length: tf.Tensor) -> dict[str, tf.Tensor]:
    return {"y": tf.abs(tf.raw_ops.RFFT(input=frames, fft_length=length))}

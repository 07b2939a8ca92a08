import tensorflow as tf


def build(
    data: tf.Tensor, lengths: tf.Tensor, seq_dim: int, batch_dim: int
) -> dict[str, tf.Tensor]:
    axes = dict(seq_dim=seq_dim, batch_dim=batch_dim)
    return {"reversed": tf.raw_ops.ReverseSequence(input=data, seq_lengths=lengths, **axes)}

import tensorflow as tf


def build(followed: bool = True, **tensors: tf.Tensor) -> dict[str, tf.Tensor]:
    names = sorted(tensors)
    copies = tf.raw_ops.IdentityN(input=[tensors[name] for name in names])
    return {
        f"same_{name}": tf.expand_dims(copy, 0) if followed else copy
        for name, copy in zip(names, copies, strict=True)
    }

import tensorflow as tf


def build(gates: bool = False, **operands: tf.Tensor) -> dict[str, tf.Tensor]:
    cell = tf.raw_ops.GRUBlockCell(**operands)
    return dict(cell._asdict()) if gates else {"h": cell.h}

from typing import Any

import tensorflow as tf


def build(
    peepholes: tf.Tensor, gates: bool = False, cell_clip: float = -1.0, **given: Any
) -> dict[str, tf.Tensor]:
    """Unlike the op's own default, this one does not clip. LSTMBlockFusedCell has the same."""
    wci, wcf, wco = tf.unstack(peepholes, 3)
    lstm = tf.raw_ops.BlockLSTM(wci=wci, wcf=wcf, wco=wco, cell_clip=cell_clip, **given)
    return {name: getattr(lstm, name) for name in (lstm._fields if gates else ("cs", "h"))}

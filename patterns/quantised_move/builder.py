from collections.abc import Callable

import tensorflow as tf


def build(
    x: tf.Tensor, low: tf.Tensor, then: str = "pool", by_channel: bool = False
) -> dict[str, tf.Tensor]:
    """OpenVINO runs the op on the levels, and scales them afterwards. The steps are 1/16."""
    ops = tf.raw_ops
    quantise = ops.FakeQuantWithMinMaxVarsPerChannel if by_channel else ops.FakeQuantWithMinMaxVars
    y = quantise(inputs=x, min=low, max=low + 255 / 16)
    moves: dict[str, Callable[[], tf.Tensor]] = {
        "pool": lambda: tf.nn.max_pool2d(y, 2, 1, "SAME"),
        "pad": lambda: tf.pad(y, [[0, 0], [1, 0], [0, 0], [1, 2]]),
        "gather": lambda: tf.gather(y, [1, 0, 1], axis=-1),
        "reverse": lambda: y[..., ::-1],
        "clip": lambda: ops.ClipByValue(t=y, clip_value_min=19 / 64, clip_value_max=2.0),
    }
    return {"y": moves[then]()}

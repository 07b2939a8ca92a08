from typing import Any

import tensorflow as tf


def build(
    size: tf.Tensor, op: str = "ImageProjectiveTransformV3", fill: tf.Tensor | None = None,
    interpolation: str = "BILINEAR", **given: Any,
) -> dict[str, tf.Tensor]:  # fmt: skip
    given |= {} if fill is None else {"fill_value": fill}
    warped = getattr(tf.raw_ops, op)(output_shape=size, interpolation=interpolation, **given)
    return {"warped": warped}

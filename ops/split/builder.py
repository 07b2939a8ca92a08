import tensorflow as tf


def build(
    x: tf.Tensor,
    axis: tf.Tensor,
    num_split: int,
    sizes: tf.Tensor | None = None,
    op: str = "SplitV",
) -> dict[str, tf.Tensor]:
    more = dict(size_splits=sizes) if op == "SplitV" else {}
    parts = getattr(tf.raw_ops, op)(value=x, axis=axis, num_split=num_split, **more)
    return {f"part{n}": part for n, part in enumerate(parts)}

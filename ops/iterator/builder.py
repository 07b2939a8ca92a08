import numpy as np
import tensorflow as tf

from common.engines.tf_parts import after, traced


def build(x: tf.Tensor, op: str = "IteratorV2", count: int = 1) -> dict[str, tf.Tensor]:
    """The iterator delivers x and `count` labels. A one-shot one can hold only data of its own."""
    raw, own = tf.raw_ops, [np.array([7, 9], "int64") + 10 * n for n in range(count)]
    spec = dict(
        output_types=[x.dtype, *[tf.int64] * count], output_shapes=[x.shape, *[[2]] * count]
    )

    def own_data() -> tf.Tensor:
        ones = tf.ones([size or 1 for size in x.shape], x.dtype)
        return tf.data.experimental.to_variant(tf.data.Dataset.from_tensors((ones, *own)).repeat())

    if op == "OneShotIterator":
        iterator = raw.OneShotIterator(dataset_factory=traced(own_data), **spec)
        ready = x
    else:
        iterator = getattr(raw, op)(shared_name="", container="", **spec)
        dataset = raw.TensorDataset(components=[x, *own], output_shapes=spec["output_shapes"])
        ready = raw.MakeIterator(dataset=dataset, iterator=iterator)
    parts = after(ready, raw.IteratorGetNext, iterator=iterator, **spec)
    y, *labels = (tf.expand_dims(part, 0) for part in parts)
    return {"y": y, "labels": tf.concat(labels, 0) if count > 1 else labels[0]}

import numpy as np
import tensorflow as tf

from common.engines.tf_parts import after, traced


def build(x: tf.Tensor, op: str = "IteratorV2") -> dict[str, tf.Tensor]:
    """The iterator delivers x and a label. A one-shot one can hold only data of its own."""
    raw, label = tf.raw_ops, np.array([7, 9], "int64")
    spec = dict(output_types=[x.dtype, tf.int64], output_shapes=[x.shape, [2]])

    def own_data() -> tf.Tensor:
        ones = tf.ones([size or 1 for size in x.shape], x.dtype)
        return tf.data.experimental.to_variant(tf.data.Dataset.from_tensors((ones, label)).repeat())

    if op == "OneShotIterator":
        iterator = raw.OneShotIterator(dataset_factory=traced(own_data), **spec)
        ready = x
    else:
        iterator = getattr(raw, op)(shared_name="", container="", **spec)
        dataset = raw.TensorDataset(components=[x, label], output_shapes=spec["output_shapes"])
        ready = raw.MakeIterator(dataset=dataset, iterator=iterator)
    y, labels = after(ready, raw.IteratorGetNext, iterator=iterator, **spec)
    return {"y": tf.expand_dims(y, 0), "labels": tf.expand_dims(labels, 0)}

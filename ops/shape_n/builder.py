import tensorflow as tf


def build(out_type: str = "int32", **tensors: tf.Tensor) -> dict[str, tf.Tensor]:
    names = sorted(tensors)
    shapes = tf.raw_ops.ShapeN(input=[tensors[name] for name in names], out_type=out_type)
    return {f"sizes_{name}": sizes for name, sizes in zip(names, shapes, strict=True)}

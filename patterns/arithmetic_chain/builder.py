import tensorflow as tf


def build(
    x: tf.Tensor, a: tf.Tensor, b: tf.Tensor, form: str = "add_add", tap: bool = False
) -> dict[str, tf.Tensor]:
    first, second = {
        "add_add": (tf.add, tf.add),
        "add_sub": (tf.add, tf.subtract),
        "mul_mul": (tf.multiply, tf.multiply),
        "add_mul": (tf.add, tf.multiply),
        "mul_add": (tf.multiply, tf.add),
        "pow_mul": (tf.pow, tf.multiply),
        "max_min": (tf.maximum, tf.minimum),
        "min_max": (tf.minimum, tf.maximum),
    }[form]
    inner = first(x, a)
    y = second(inner, b)
    return {"y": y, "inner": inner} if tap else {"y": y}

import tensorflow as tf

from common.engines.tf_parts import after


def build(x: tf.Tensor, holds: tf.Tensor, form: str = "plain") -> dict[str, tf.Tensor]:
    """The condition is always true, since TensorFlow gives no answer otherwise."""
    forms = {
        "plain": lambda: tf.raw_ops.Assert(condition=holds, data=["x is", x]),
        "many": lambda: tf.raw_ops.Assert(condition=holds, data=["x is", x] * 3),
        "computed": lambda: tf.raw_ops.Assert(condition=holds & (tf.size(x) >= 0), data=[x]),
        "guarded": lambda: tf.debugging.Assert(holds, ["x is", x]),  # inside an If, for floats
    }
    return {"y": after(forms[form](), tf.expand_dims, input=x, axis=0)}

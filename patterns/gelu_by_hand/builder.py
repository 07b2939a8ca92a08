import tensorflow as tf


def build(
    x: tf.Tensor, root: tf.Tensor, half: tf.Tensor, curve: str = "erf", halved: str = "x"
) -> dict[str, tf.Tensor]:
    """`root` is the root of 2 for the exact curve, and that of 2 / pi for the approximate ones."""
    step = {
        "erf": lambda: tf.math.erf(tf.realdiv(x, root)),
        "erf_times": lambda: tf.math.erf(x * root),
        "tanh": lambda: tf.tanh((x + x**3 * 0.044715) * root),
        "tanh_factored": lambda: tf.tanh((x * 0.044715 * x + 1) * (x * root)),
    }[curve]()
    y = {
        "x": lambda: x * half * (step + 1),
        "product": lambda: x * (step + 1) * half,
        "sum": lambda: x * ((step + 1) * half),
        "terms": lambda: x * (step * half + half),
    }[halved]()
    return {"y": y}

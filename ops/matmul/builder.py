import tensorflow as tf


def build(
    a: tf.Tensor,
    b: tf.Tensor,
    kind: str = "rank2",
    flip_a: bool = False,
    flip_b: bool = False,
    grad: bool = False,
    out: str | None = None,
) -> dict[str, tf.Tensor]:
    """Kind rank2 is MatMul. A flip is a transpose there, and an adjoint in the batched kinds."""
    if kind == "rank2":
        flags = dict(transpose_a=flip_a, transpose_b=flip_b, grad_a=grad, grad_b=grad)
        return {"product": tf.raw_ops.MatMul(a=a, b=b, **flags)}
    flags = dict(adj_x=flip_a, adj_y=flip_b, grad_x=grad, grad_y=grad)
    if kind == "batch_v3":
        return {"product": tf.raw_ops.BatchMatMulV3(x=a, y=b, Tout=out or a.dtype, **flags)}
    op = {"batch_v1": tf.raw_ops.BatchMatMul, "batch_v2": tf.raw_ops.BatchMatMulV2}[kind]
    return {"product": op(x=a, y=b, **flags)}

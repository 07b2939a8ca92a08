import tensorflow as tf

from common.engines.tf_parts import after


def build(params: tf.Tensor, indices: tf.Tensor, batch_dims: int = 0) -> dict[str, tf.Tensor]:
    raw, dtype = tf.raw_ops, params.dtype
    if params.op.type == "Placeholder":  # which would lose its name if it were assigned as it is
        params = tf.squeeze(tf.stack([params]), 0)
    variable = raw.VarHandleOp(dtype=dtype, shape=params.shape, shared_name="params")
    assigned = raw.AssignVariableOp(resource=variable, value=params)
    arguments = dict(resource=variable, indices=indices, dtype=dtype, batch_dims=batch_dims)
    return {"y": after(assigned, raw.ResourceGather, **arguments)}

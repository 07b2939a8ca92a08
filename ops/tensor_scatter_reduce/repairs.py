import tensorflow as tf

from common.repairs.parts import require
from common.repairs.parts.scatters import scattered


def joining_scatter(
    op: str, tensor: tf.Tensor, indices: tf.Tensor, updates: tf.Tensor, bad_indices_policy: str = ""
) -> tf.Tensor:
    """Replaced by OpenVINO's ScatterNDUpdate, which can subtract and compare."""
    require(bad_indices_policy != "IGNORE")
    return scattered(tensor, indices, updates, op.removeprefix("TensorScatter").lower())

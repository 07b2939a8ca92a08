"""What a package's repairs.py builds with, beside TensorFlow's own ops."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
import tensorflow as tf

from common.core.tensors import Array

# A registered op that takes any tensors and a text. It is renamed before OpenVINO sees it.
CARRIER = "PyFuncStateless"


class Unfit(Exception):
    """The repair does not apply to this node, which is left as it is."""


def require(condition: object) -> None:
    if not condition:
        raise Unfit


def constant_of(tensor: tf.Tensor) -> Array:
    value = tf.get_static_value(tensor)
    require(value is not None)
    return np.asarray(value)


def rank_of(tensor: tf.Tensor) -> int:
    require(tensor.shape.rank is not None)
    return int(tensor.shape.rank)


def fence(tensor: tf.Tensor) -> tf.Tensor:
    """The same values. A Roll by 0 outlasts conversion, folding and the plugins' fusions."""
    require(can_be_fenced(tensor))
    if tensor.shape.rank:
        return tf.roll(tensor, 0, 0)
    rolled = tf.roll(tf.expand_dims(tensor, 0), 0, 0)
    return tf.squeeze(rolled, [0])


def can_be_fenced(tensor: tf.Tensor) -> bool:
    dtype = tensor.dtype
    return bool(dtype.is_floating or dtype.is_integer or dtype.is_bool) and not dtype._is_ref_dtype


def openvino_op(
    name: str, inputs: Sequence[Any], results: Sequence[tf.TensorSpec], **attributes: object
) -> list[tf.Tensor]:
    """An op of OpenVINO's that no TensorFlow op converts to, such as `opset9.NonMaxSuppression`.

    The attributes have the names that an IR gives them. TensorFlow cannot run the node.
    """
    opset, _, op = name.partition(".")
    scope = tf.compat.v1.get_default_graph().get_name_scope()
    token = json.dumps({"opset": opset, "op": op, "attributes": attributes, "name": scope})
    made = tf.raw_ops.PyFuncStateless(
        input=list(inputs), token=token, Tout=[result.dtype for result in results]
    )
    for tensor, result in zip(made, results, strict=True):
        tensor.set_shape(result.shape)
    return list(made)

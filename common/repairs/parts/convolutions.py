"""A transposed convolution whose sizes need not be constant."""

from collections.abc import Sequence

import tensorflow as tf

from common.repairs.parts import fence, openvino_op, require
from common.repairs.parts.sizes import sizes_of


def cropped_transposed_convolution(
    features: tf.Tensor,
    filters: tf.Tensor,
    input_sizes: tf.Tensor,
    strides: Sequence[int],
    dilations: Sequence[int],
    padding: str,
    explicit_paddings: Sequence[int],
    data_format: str,
) -> tf.Tensor:
    """OpenVINO's op is told no sizes, and gives all that the windows reach. That is then cut."""
    require(filters.shape.is_fully_defined() and input_sizes.shape.is_fully_defined())
    rank, is_last = len(data_format), data_format.endswith("C")
    axes = range(1, rank - 1) if is_last else range(2, rank)
    image = tf.transpose(features, [0, rank - 1, *axes]) if is_last else features
    [image] = openvino_op(
        "opset1.ConvolutionBackpropData",
        [image, tf.transpose(filters, [rank - 1, rank - 2, *range(rank - 2)])],
        [tf.TensorSpec([None, filters.shape[-2], *[None] * len(axes)], features.dtype)],
        strides=[strides[axis] for axis in axes],
        dilations=[dilations[axis] for axis in axes],
        pads_begin=[0] * len(axes),
        pads_end=[0] * len(axes),
        output_padding=[0] * len(axes),
        auto_pad="explicit",
    )
    wanted = tf.unstack(input_sizes)
    wanted = [wanted[axis] for axis in axes] if len(wanted) == rank else wanted
    cuts = []
    for axis, reached, size in zip(axes, sizes_of(image)[2:], wanted, strict=True):
        before = explicit_paddings[2 * axis] if padding == "EXPLICIT" else 0
        before = tf.maximum(reached - size, 0) // 2 if padding == "SAME" else before
        cuts.append(slice(before, before + size))
    # The last window may stop up to a stride short of the end.
    image = tf.pad(fence(image), [[0, 0], [0, 0], *([0, strides[axis]] for axis in axes)])
    image = image[(slice(None), slice(None), *cuts)]
    return tf.transpose(image, [0, *range(2, rank), 1]) if is_last else image

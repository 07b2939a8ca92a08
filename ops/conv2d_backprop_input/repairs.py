from collections.abc import Callable
from typing import Any

import tensorflow as tf

from common.repairs.parts import require
from common.repairs.parts.convolutions import cropped_transposed_convolution
from common.repairs.parts.sizes import listed, sizes_of


def crop_afterwards(
    input_sizes: tf.Tensor,
    filter: tf.Tensor,
    out_backprop: tf.Tensor,
    strides: list[int],
    dilations: list[int],
    padding: str,
    explicit_paddings: list[int],
    data_format: str,
) -> tf.Tensor:
    """The convolution now gives all that its windows reach, which is then cut to the sizes."""
    return cropped_transposed_convolution(
        out_backprop,
        filter,
        input_sizes,
        strides,
        dilations,
        padding,
        explicit_paddings,
        data_format,
    )


def give_four_sizes(
    original: Callable[..., Any],
    input_sizes: tf.Tensor,
    filter: tf.Tensor,
    out_backprop: tf.Tensor,
    data_format: str,
) -> Any:
    """The batch and the channels are now added to the two sizes."""
    require(input_sizes.shape == [2] and input_sizes.shape.is_fully_defined())
    height, width = listed(input_sizes)
    sizes = dict(N=sizes_of(out_backprop)[0], H=height, W=width, C=sizes_of(filter)[2])
    return original(input_sizes=tf.stack([sizes[axis] for axis in data_format]))

import tensorflow as tf

from common.repairs.parts.convolutions import cropped_transposed_convolution


def crop_afterwards(
    input_sizes: tf.Tensor,
    filter: tf.Tensor,
    out_backprop: tf.Tensor,
    strides: list[int],
    dilations: list[int],
    padding: str,
    data_format: str,
) -> tf.Tensor:
    """The convolution now gives all that its windows reach, which is then cut to the sizes."""
    return cropped_transposed_convolution(
        out_backprop, filter, input_sizes, strides, dilations, padding, (), data_format
    )

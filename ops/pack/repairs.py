import tensorflow as tf

from common.repairs.parts import fence, require, sizes


def blank_stack(values: list[tf.Tensor], axis: int) -> tf.Tensor:
    """Replaced by an empty tensor of the stack's shape."""
    empty = [value for value in values if sizes.is_empty(value)]
    require(empty)
    shape = sizes.sizes_of(empty[0])
    shape.insert(axis % (len(shape) + 1), len(values))
    return fence(sizes.zeros(shape, empty[0].dtype))

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import tensorflow as tf

from common.repairs.parts import constant_of, require


def write_size_out(original: Callable[..., Any], tensor: tf.Tensor, shape: tf.Tensor) -> Any:
    """The -1 is now written out."""
    wanted = constant_of(shape)
    require(tensor.shape.is_fully_defined() and 0 in wanted and -1 in wanted)
    size = math.prod(filter(None, tensor.shape)) // wanted[wanted > 0].prod()
    return original(shape=tf.constant(np.where(wanted < 0, size, wanted), shape.dtype))

from collections.abc import Callable
from typing import Any

import tensorflow as tf


def subtract_largest(original: Callable[..., Any], inputs: tf.Tensor) -> Any:
    """Each step's largest logit is now subtracted first, which leaves the loss as it is."""
    return original(inputs=inputs - tf.reduce_max(inputs, 2, keepdims=True))

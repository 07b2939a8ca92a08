from collections.abc import Callable
from typing import Any

import tensorflow as tf

from common.repairs.parts import fence, require


def pad_first(
    original: Callable[..., Any], input: tf.Tensor, padding: str, explicit_paddings: list[int]
) -> Any:
    """The padding is now a Pad of its own."""
    require(padding == "EXPLICIT")
    padded = tf.pad(input, list(zip(explicit_paddings[::2], explicit_paddings[1::2], strict=True)))
    return original(input=fence(padded), padding="VALID", explicit_paddings=[])

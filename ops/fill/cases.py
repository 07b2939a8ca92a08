from collections.abc import Callable
from typing import Any

import numpy as np

from common.core.case import Case
from common.core.data import EVERY_TYPE, INDEX_TYPES
from common.core.tensors import Array, Shape
from common.describe import Choice, Op, Tensor


def derive(draw: Callable[[Shape], Array], value: Array, index_type: str) -> dict[str, Any]:
    """The Tensor lends its shape to the result, and its last element as the value."""
    last = value.flat[-1] if value.size else draw(())
    return {"value": np.array(last, value.dtype), "dims": np.array(value.shape, index_type)}


def filled_with(name: str, value: float, const: str) -> Case:
    operands = {"value": np.array(value, np.float32), "dims": np.array([2, 3], np.int32)}
    return Case(name, operands, const=(const,))


OP = Op(
    value=Tensor(EVERY_TYPE),
    index_type=Choice(*INDEX_TYPES),
    derive=derive,
    const=["dims"],
    picked=[dict(const=["value"], shapes="resized"), filled_with("negative_zero", -0.0, "dims")],
    nightly=[filled_with("mask", -np.inf, "value"), dict(shape=(3, 0), const="none")],
)

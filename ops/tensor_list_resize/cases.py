from typing import Any

import numpy as np

from common.core.data import EVERY_TYPE
from common.core.tensors import Array
from common.describe import Choice, OneOf, Op, Tensor, require


def derive(x: Array, by: int, element_shape: str) -> dict[str, Any]:
    size = len(x) + by
    # With no element to go by, TensorFlow needs every size.
    require(size >= 0 and (min(size, len(x)) or element_shape == "computed"))
    return {"size": np.int32(size)}


OP = Op(
    x=Tensor(EVERY_TYPE, rank=(1, 4)),
    by=Choice(2, -1, 0, 1),  # new rows are zeros
    element_shape=OneOf("static", "open", "unknown", "computed"),
    derive=derive,
    picked=[dict(by=-3, element_shape="computed")],
)

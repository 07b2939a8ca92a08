from typing import Any

import numpy as np

from common.core.case import Case
from common.core.data import FLOATS, INDEX_TYPES, ties
from common.core.tensors import Array
from common.describe import Choice, Op, Tensor, require


def derive(
    start: Array, dtype: str, values: str, count: int, step: float, ragged: bool
) -> dict[str, Any]:
    """The limit is a whole number of steps away, or if ragged a little less. Nothing rounds."""
    # TensorFlow refuses a range that is not finite, or that runs away from its limit.
    require(values in ("ordinary", "ties", "large") or (dtype in INDEX_TYPES and step > 0))
    require(count or not ragged)
    short = ragged * (np.sign(step).item() if abs(step) > 1 else step / 2)
    require(dtype in FLOATS or step % 1 == short % 1 == 0)
    first = start.item() if dtype in FLOATS[:3] else int(start.item())
    span = count * step - short
    limit = first + (span if dtype in FLOATS else int(span))
    return {n: np.array(x, dtype) for n, x in dict(start=first, limit=limit, delta=step).items()}


def fixed(name: str, dtype: str, *operands: float, const: tuple[str, ...] = ()) -> Case:
    arrays = (np.array(operand, dtype) for operand in operands)
    return Case(name, dict(zip(("start", "limit", "delta"), arrays, strict=True)), const=const)


OP = Op(
    start=Tensor((*FLOATS, *INDEX_TYPES), shapes=[()], values=ties),
    count=Choice(7, 1, 0, 67),
    step=Choice(3, 1, -1, -3, 0.25),
    ragged=Choice(False, True),
    derive=derive,
    rounds=True,
    picked=[
        dict(dtype="int32", step=-3, ragged=True),
        dict(dtype="int32", step=1, const=["start", "delta"], shapes="resized"),
        dict(step=0.25, ragged=True),
        fixed("tenths", "float32", 0, 0.95, 0.1),
        dict(values="ties", step=-1, ragged=True),
    ],
    nightly=[
        dict(dtype="int64", step=-3, ragged=True, const="all"),
        # Here the rounding of (limit - start) / delta decides the length.
        fixed("tenths_to_one", "float32", 0, 1, 0.1),
        fixed("three_tenths", "float32", 0, 0.3, 0.1),
        fixed("three_tenths", "float32", 0, 0.3, 0.1, const=("start", "limit", "delta")),
        fixed("hundredths", "float32", 0, 1, 0.01),
        fixed("tenths_to_one", "float32", 0, 1, 0.1, const=("start", "delta")),
        fixed("long", "float32", 0, 999.95, 0.1),
        fixed("whole_int32", "int32", -(2**31), 2**31 - 1, 2**30),
        fixed("one_past_2p24", "int32", 0, 2**25 + 1, 2**24),
    ],
    bench=[dict(dtype="int32", step=1, count=1 << 20)],
)

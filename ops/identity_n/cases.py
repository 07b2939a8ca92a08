from collections.abc import Callable
from typing import Any

from common.core.data import EVERY_TYPE
from common.core.tensors import Array
from common.describe import Broadcast, Choice, OneOf, Op, Tensor, require


def derive(draw: Callable[..., Array], count: int, only: str | None) -> dict[str, Any]:
    require(only is None or "abc".index(only[-1]) < count)
    if count == 1:
        return {"b": None}
    return {name: draw((2,), "int32") for name in "cdef"[: count - 2]}


OP = Op(
    a=Tensor(EVERY_TYPE),
    b=Broadcast(options=["same", "scalar"]),
    count=Choice(3, 1, 2),  # the third has a type and a shape of its own
    followed=OneOf(True),  # by another op, without which the model computes nothing
    derive=derive,
    outputs=["same_a", "same_b", "same_c"],
    nightly=[dict(followed=False, count=1)],
    picked=[dict(count=6), dict(followed=False)],
)

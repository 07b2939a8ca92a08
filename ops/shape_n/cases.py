from collections.abc import Callable

from common.core.data import EVERY_TYPE, INDEX_TYPES
from common.core.tensors import Array, Arrays, Shape
from common.describe import Choice, OneOf, Op, Tensor, require


def derive(draw: Callable[[Shape], Array], a: Array, count: int, only: str | None) -> Arrays:
    require(only != "sizes_b" or count > 1)
    others = {"b": (2, *a.shape[::-1]), "c": a.shape[1:], "d": (2,), "e": (3, 2), "f": (1, 6)}
    return {name: draw(shape) for name, shape in list(others.items())[: count - 1]}


OP = Op(
    a=Tensor(EVERY_TYPE, rank=(0, 4)),
    count=Choice(3, 1, 2),
    out_type=OneOf(*INDEX_TYPES),
    derive=derive,
    outputs=["sizes_a", "sizes_b"],
    # A static shape is folded away. A complex tensor has one more axis inside OpenVINO.
    picked=[
        dict(out_type="int64", shapes="dynamic"),
        dict(dtype="complex64"),
        dict(count=6, shapes="dynamic"),
    ],
)

from collections.abc import Callable

from common.core.data import REALS
from common.core.tensors import Array, Arrays, Shape
from common.describe import Choice, OneOf, Op, Tensor, require
from common.describe.windows import below_zero


def derive(
    draw: Callable[[Shape], Array], image: Array, window: Shape, rate: Shape, padding: str
) -> Arrays:
    for size, taps, step in zip(image.shape[1:3], window, rate, strict=True):
        require(size > (0 if padding == "SAME" else (taps - 1) * step))
    return {"filters": draw((*window, image.shape[3]))}


OP = Op(
    image=Tensor(
        REALS,
        shapes=[(2, 7, 8, 3), (1, 5, 6, 67), (1, 1, 1, 1)],
        families={"negative": below_zero},
    ),
    window=Choice((3, 2), (1, 4)),
    stride=OneOf((1, 1), (2, 3)),
    rate=OneOf((1, 1), (2, 3)),
    padding=OneOf("SAME", "VALID"),
    derive=derive,
    const=["filters"],
    rounds=True,
    nightly=[
        dict(stride=(2, 3), rate=(2, 3), padding=p, shapes="dynamic") for p in ("SAME", "VALID")
    ],
)

from collections.abc import Callable

from common.core.tensors import Array, Arrays
from common.describe import Choice, OneOf, Pattern, Rewrite, Tensor, require


def derive(x: Array, by: str, centred: bool, extra: int, draw: Callable[..., Array]) -> Arrays:
    require(x.shape[-1] > 0 and x.shape[-1] % 3 == 0)
    channels = 3 if by == "gather" else x.shape[-1]
    means = {"means": draw((channels,))} if centred else {}
    return {"filters": draw((2, 2, channels + extra, 3)), **means}


OP = Pattern(
    Rewrite("ReverseInputChannelsFusion", shows="!ir:Gather"),
    Rewrite("ReverseInputChannelsFusion", shows="!ir:Split", on=dict(by="split")),
    x=Tensor(("float32",), shapes=[(1, 3, 3, 3), (2, 4, 5, 6)]),
    # A reversal is its own inverse, and hides a mix-up of the two.
    order=OneOf(reversed=[2, 1, 0], cycle=[2, 0, 1]),
    by=OneOf("gather", "split"),
    centred=Choice(False, True),
    extra=OneOf(0, 1),
    derive=derive,
    const=("filters", "means"),
    rounds=True,
    picked=[
        dict(by="split", order="cycle"),
        dict(by="split", shape=(2, 4, 5, 6)),
        dict(shape=(2, 4, 5, 6), extra=1),
    ],
)

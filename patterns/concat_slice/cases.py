from collections.abc import Callable
from typing import Any

from common.core.tensors import Array
from common.describe import Choice, OneOf, Pattern, Rewrite, Tensor


def derive(x: Array, cut: str, draw: Callable[..., Array]) -> dict[str, Any]:
    middle, end = x.shape[1], 2 * x.shape[1]
    start, stop = {
        "at_seam": (middle, end),
        "inside": (middle + 1, end - 1),
        "across": (middle - 1, end),
        "past_end": (middle, end + 5),
        "negative_start": (1 - middle, end),
        "negative_stop": (middle, -1),
    }[cut]
    return {"other": draw(x.shape), "middle": middle, "start": start, "stop": stop}


OP = Pattern(
    Rewrite("EliminateConcatStridedSlice", shows="!Concatenation !StridedSlice"),
    x=Tensor(("float32", "int32"), shapes=[(4, 4), (2, 5, 3)]),
    cut=Choice("at_seam", "inside", "across", "past_end", "negative_start", "negative_stop"),
    step=OneOf(1, 2),
    rejoined=OneOf(False, True),
    of_split=OneOf(False, True),
    derive=derive,
    picked=[dict(cut="inside", rejoined=True), dict(cut="negative_start", step=2)],
)

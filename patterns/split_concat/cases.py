from collections.abc import Callable
from typing import Any

from common.core.tensors import Array
from common.describe import Choice, OneOf, Pattern, Rewrite, Tensor, require

REPEATED, GROUPED = dict(order="repeated"), dict(convolved=True)


def derive(
    x: Array, axes: tuple[int, int], convolved: bool, draw: Callable[..., Array]
) -> dict[str, Any]:
    split, concat = axes
    require(x.shape[split] % 2 == 0 and (x.dtype.kind == "f" or not convolved))
    channels = x.shape[3] // 2 if split % 4 == 3 else x.shape[3]
    require(channels > 0 or not convolved)
    filters = draw((2, 2, 2, channels, 3)) if convolved else None
    return {"split_axis": split, "concat_axis": concat, "filters": filters}


OP = Pattern(
    Rewrite("EliminateSplitConcat", shows="!Split !Concatenation"),
    Rewrite("SplitConcatPairToInterpolateFusion", shows="ir:Interpolate", on=REPEATED),
    Rewrite("ConvolutionToGroupConvolutionFusion", shows="ir:GroupConvolution", on=GROUPED),
    x=Tensor(("float32", "int32"), shapes=[(2, 2, 2, 2), (1, 4, 3, 6)]),
    order=OneOf(kept=[0, 1], swapped=[1, 0], repeated=[0, 0, 1, 1]),
    axes=Choice((3, 3), (1, 1), (3, 1), (-1, -1)),
    convolved=Choice(False, True),
    derive=derive,
    const=("filters",),
    rounds=True,
    picked=[
        *(REPEATED | dict(axes=axes) for axes in [(3, 1), (1, 1), (-1, -1)]),
        REPEATED | dict(shape=(1, 4, 3, 6), shapes="dynamic"),
        GROUPED | dict(axes=(3, 1)),
        GROUPED | dict(order="swapped"),
        GROUPED | REPEATED,
    ],
)

import numpy as np

from common.core.tensors import Array, Arrays
from common.describe import Axes, Choice, OneOf, Pattern, Rewrite, Tensor
from common.describe.shapes import reduced

STACKED = dict(before="stack", reduction="Max")


def derive(x: Array, axis: Array, before: str, keepdims: bool, reshaped: str) -> Arrays:
    inner = {
        "nothing": x.shape,
        "reduction": reduced(x.shape, [-1], keepdims),
        "stack": (x.shape[0], 2, *x.shape[1:]),
    }[before]
    kept = reduced(inner, axis.ravel().tolist(), keepdims=True)
    shapes = {"kept": kept, "column": (-1, 1), "row": (1, -1)}
    return {"sizes": np.array(shapes[reshaped], np.int32)} if reshaped in shapes else {}


OP = Pattern(
    Rewrite("ReduceMerge", shows="Reduce=1"),
    Rewrite("ReduceReshapeFusion", shows="!Reshape", on=dict(before="nothing", reshaped="kept")),
    Rewrite("ReplaceConcatReduceByMinOrMax", shows="!Reduce", on=STACKED),
    x=Tensor(("float32", "int32"), shapes=[(3, 3, 3), (2, 4, 5, 3)]),
    axis=Axes(options=((1,), -1), dtypes=("int32",)),
    before=OneOf("reduction", "nothing", "stack"),
    reduction=OneOf("Sum", "Mean", "Max"),
    keepdims=OneOf(False, True),
    reshaped=Choice("no", "kept", "column"),
    derive=derive,
    const=("sizes",),
    rounds=True,
    picked=[
        dict(before="nothing", reshaped="column"),
        dict(before="nothing", reshaped="row", axis=(0,)),
        dict(dtype="int32", reduction="Mean", shape=(67, 3, 3)),
        dict(const="none", before="nothing", reshaped="kept"),
        dict(keepdims=True, reshaped="column"),
    ],
)

import numpy as np

from common.core.data import between
from common.core.tensors import Array, Arrays
from common.core.tolerance import Rounding
from common.describe import Choice, OneOf, Op, Tensor, require


def derive(logits: Array, first: str, uneven: bool, values: str) -> Arrays:
    """`first` names the labels of the first item. The last class is the blank."""
    steps, batch, classes = logits.shape
    require(steps >= 5 and batch and classes >= 3 and values not in ("specials", "infinities"))
    top = classes - 2
    rows = [[(item + n) % (top + 1) for n in range(1 + item % 2)] for item in range(batch)]
    rows[0] = {
        "different": [top, 0, top],
        "repeats": [0, 0, top],
        "full": [n % 2 for n in range(steps)],  # which leaves no step for a blank
        "no_path": [0] * steps,  # repeats need blanks between them
        "too_long": [0, 1, 0],
    }[first]
    lengths = [steps - uneven * (item % 4) for item in range(batch)]
    lengths[0] = 2 if first == "too_long" else steps
    places = [(item, n) for item, row in enumerate(rows) for n in range(len(row))]
    return {
        "places": np.array(places, "int64"),
        "labels": np.array([label for row in rows for label in row], "int32"),
        "lengths": np.array(lengths, "int32"),
    }


MERGING = [dict(preprocess_collapse_repeated=True), dict(ctc_merge_repeated=False)]

OP = Op(
    logits=Tensor(
        ["float32", "float64"],
        shapes=[(6, 4, 5), (5, 1, 3), (7, 2, 67)],
        families={"confident": between(-30, 30), "high": between(95, 105)},
    ),
    first=Choice("different", "repeats", "full"),
    uneven=Choice(True, False),
    preprocess_collapse_repeated=OneOf(False, True),
    ctc_merge_repeated=OneOf(True, False),
    ignore_longer_outputs_than_inputs=OneOf(False),
    result=OneOf("loss"),
    derive=derive,
    rounds=Rounding(
        floor=1e-6, reason="A loss near 0 is the logarithm of a chance near 1, in both engines."
    ),
    picked=[
        *(dict(first="repeats", **attrs) for attrs in [{}, *MERGING]),
        dict(first="too_long", ignore_longer_outputs_than_inputs=True),
        dict(result="gradient"),
    ],
    nightly=[dict(first="no_path"), dict(shape=(100, 2, 29))],
    bench=[dict(shape=(200, 16, 29))],
)

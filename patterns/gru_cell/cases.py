from collections.abc import Callable

from common.core.tensors import Array, Arrays, Shape
from common.describe import Choice, OneOf, Pattern, Rewrite, Tensor

UNITS = 4


def derive(x: Array, biases: str, draw: Callable[[Shape], Array]) -> Arrays:
    batch, size = x.shape
    rows = {"vector": (), "row": (1,), "whole": (batch,)}[biases]
    return {
        "h": draw((batch, UNITS)),
        "weights": draw((size + UNITS, 3 * UNITS)) / 4,  # keeps the gates from saturating
        "bias": draw((*rows, 3 * UNITS)),
    }


OP = Pattern(
    Rewrite("GRUCellFusion", shows="RNNCell"),
    Rewrite("GRUCellDecomposition", shows="Split=2", on=dict(activation="relu")),
    x=Tensor(("float32",), shapes=[(4, 4), (2, 19)]),
    order=OneOf("rz", "zr"),
    activation=OneOf("tanh", "relu", "sigmoid"),
    one=OneOf(1, 2),
    doubled=OneOf(None, "input", "reset", "kept"),
    biases=Choice("vector", "row"),
    derive=derive,
    const=["weights", "bias"],
    rounds=True,
    picked=[
        dict(biases="whole"),
        *(dict(one=2, doubled=part) for part in ("input", "reset", "kept")),
    ],
    bench=[dict(shape=(64, 512))],
)

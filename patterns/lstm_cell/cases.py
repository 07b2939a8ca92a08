from collections.abc import Callable

from common.core.tensors import Array, Arrays, Shape
from common.describe import Choice, OneOf, Pattern, Rewrite, Tensor
from common.describe.constants import spread

UNITS = 4


def derive(x: Array, states: str, draw: Callable[[Shape], Array]) -> Arrays:
    batch, size = x.shape
    return {
        "h": draw((batch, UNITS)),
        "c": draw((1, UNITS) if states == "shared" else spread((batch, UNITS), states)),
        "weights": draw((size + UNITS, 4 * UNITS)) / 4,  # keeps the gates from saturating
        "bias": draw((4 * UNITS,)),
    }


OP = Pattern(
    Rewrite("LSTMCellFusionWithJointWeights", shows="RNNCell"),
    Rewrite("LSTMCellFusionWithSplitWeights", shows="RNNCell", on=dict(form="apart")),
    Rewrite("LSTMCellDecomposition", shows="ir:LSTMCell !RNNCell", on=dict(activation="relu")),
    x=Tensor(("float32",), shapes=[(4, 4), (2, 19)]),
    form=OneOf("joint", "apart"),
    order=OneOf("icfo", "ifco", "ocfi", "cifo"),
    activation=OneOf("tanh", "relu", "sigmoid"),
    states=Choice("whole", "shared", "row"),
    derive=derive,
    const=["weights", "bias"],
    outputs=["y", "state"],
    rounds=True,
    bench=[dict(shape=(64, 512))],
    picked=[
        dict(form="apart", order="ifco"),
        dict(form="apart", order="ocfi"),
        dict(form="apart", states="row"),
        dict(order="cifo", states="shared"),
    ],
)

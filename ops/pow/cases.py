import numpy as np
from numpy.random import Generator

from common.core.case import Case
from common.core.data import COMPLEX, FLOATS, SIGNED, between, specials
from common.core.tensors import Array, Arrays, Shape
from common.describe import Broadcast, Op, Tensor
from common.describe.binary import every_pair, with_constant


def bases(rng: Generator, dtype: str, shape: Shape) -> Array:
    """A negative float has few real powers. The `ties` and the picks have those."""
    return (
        between(-3, 3)(rng, dtype, shape)
        if dtype in SIGNED
        else between(0.125, 4)(rng, dtype, shape)
    )


def derive(y: Array) -> Arrays:
    """TensorFlow refuses a negative power of an integer."""
    return {"y": np.where(y < 0, ~y, y)} if y.dtype.kind == "i" else {}


OP = Op(
    x=Tensor(FLOATS + SIGNED + COMPLEX, values=bases),
    y=Broadcast(values=between(-4, 4)),
    derive=derive,
    rounds=True,
    # OpenVINO has code of its own for a constant power that is whole, or a root.
    picked=[
        *(with_constant(power) for power in (2, 3, -1, 0.5, -0.5, 1.5)),
        every_pair("signs", [-2, -1, -0.5, 0, 1, 3], [-3, -2, 0, 0.5, 1, 2, 3]),
    ],
    nightly=[
        *(with_constant(power) for power in (0, 1, -2, -3, 4, 17, 0.25, 2 + 2**-9)),
        *(with_constant(base, name="x") for base in (2, -2, 0)),
        *(with_constant(power, "int32") for power in (0, 2, 3)),
        with_constant(1, shape=(2, 1)),  # it changes no value, but it does change the shape
        every_pair("past_2p24", [3, -7], [9, 11], "int32"),
        *(
            Case(
                f"float32-specials-{name}",
                dict(x=specials("float32"), y=np.array(power, "f4")),
                const=("y",),
            )
            for name, power in dict(root=0.5, inverse_root=-0.5, zeroth=0).items()
        ),
    ],
)

import numpy as np

from common.core.case import Case, Shapes
from common.core.data import EVERY_TYPE, ties
from common.describe import Broadcast, OneOf, Op, Tensor
from common.describe.binary import every_pair, neighbours, with_constant

QUANTISED = {"qint8": "i1", "quint8": "u1", "qint16": "i2", "quint16": "u2", "qint32": "i4"}


def quantised(name: str) -> Case:
    x = np.array([1, 2, 3], QUANTISED[name]).view([(name, QUANTISED[name])])
    return Case(name, {"x": x, "y": x[::-1].copy()})


def clash(shapes: Shapes) -> Case:
    """With incompatible_shape_error off, shapes that do not broadcast give one True."""
    operands = {"x": np.ones((2, 3), np.float32), "y": np.ones(4, np.float32)}
    return Case("float32-clash", operands, {"incompatible_shape_error": False}, shapes=shapes)


OP = Op(
    x=Tensor(EVERY_TYPE, values=ties, families={"neighbours": neighbours}),
    y=Broadcast(),
    incompatible_shape_error=OneOf(True, False),
    picked=[with_constant(0.5), with_constant(0, "int32"), dict(dtype="bool"), clash("static")],
    nightly=[
        clash("dynamic"),
        *map(quantised, QUANTISED),
        dict(values="specials", const="rest"),
        *(dict(dtype=dtype, values="neighbours") for dtype in ("float16", "float64")),
        every_pair("denormals", [0, 1e-40, -1e-40], [0, 2e-40]),
        dict(dtype="string", shape=(7,)),
        dict(dtype="string", shape=(7,), y="scalar", const="rest"),
        dict(dtype="string", y="column"),
    ],
)

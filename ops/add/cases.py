from common.core.data import NUMBERS
from common.describe import Broadcast, OneOf, Op, Tensor, require
from common.describe.binary import with_constant


def derive(op: str, dtype: str) -> None:
    """Only Add joins strings, and only AddV2 has the wide unsigned types."""
    require(dtype not in (["string"] if op == "AddV2" else ["uint16", "uint32", "uint64"]))


OP = Op(
    x=Tensor((*NUMBERS, "string")),
    y=Broadcast(),
    op=OneOf("AddV2", "Add"),
    derive=derive,
    rounds=True,
    picked=[with_constant(1.5), dict(dtype="complex64", y="row")],
    nightly=[
        with_constant(0, shape=(2, 1)),  # it changes no value, but it does change the shape
        with_constant(1e-12),
        with_constant(-3, "int32", name="x"),
    ],
)

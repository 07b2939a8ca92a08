from common.core.data import NUMBERS
from common.describe import Broadcast, OneOf, Op, Tensor, require


def derive(op: str, dtype: str) -> None:
    """Only Add joins strings, and only AddV2 has the wide unsigned types."""
    require(dtype not in (["string"] if op == "AddV2" else ["uint16", "uint32", "uint64"]))


OP = Op(
    x=Tensor((*NUMBERS, "string")),
    y=Broadcast(),
    op=OneOf("AddV2", "Add"),
    derive=derive,
    rounds=True,
)

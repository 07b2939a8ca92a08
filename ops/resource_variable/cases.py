from common.core.data import EVERY_TYPE, NUMBERS
from common.describe import Broadcast, OneOf, Op, Tensor, require

RARER = ("set", "unset", "at_once", "second_handle", "in_call", "in_branch", "in_loop")


def derive(dtype: str, use: str) -> None:
    require(dtype in NUMBERS or use in ("overwrite", "swap"))


OP = Op(
    x=Tensor(EVERY_TYPE, rank=(0, 4)),
    change=Broadcast(options=["same"]),
    use=OneOf("add", "sub", "twice", "overwrite", "swap"),
    direct=OneOf(False),
    derive=derive,
    rounds=True,
    outputs=["old", "new"],
    picked=[
        *(dict(use=use) for use in RARER),
        dict(direct=True),
        dict(direct=True, const="first"),
        dict(shape=(67, 4, 5), values="ties", use="swap"),
    ],
)

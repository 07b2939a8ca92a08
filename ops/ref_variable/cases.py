from common.core.data import EVERY_TYPE, NUMBERS
from common.describe import Broadcast, OneOf, Op, Tensor, require


def derive(dtype: str, use: str) -> None:
    require(dtype in NUMBERS or use not in ("add", "sub", "chain", "reread"))


OP = Op(
    x=Tensor(EVERY_TYPE, rank=(0, 4)),
    change=Broadcast(options=["same"]),
    use=OneOf("add", "sub", "chain", "overwrite", "grow", "copy", "read", "reread", "set"),
    op=OneOf("VariableV2"),
    direct=OneOf(False),
    validate_shape=OneOf(False),
    derive=derive,
    rounds=True,
    picked=[
        dict(use="unset"),
        dict(op="Variable"),
        dict(validate_shape=True),
        dict(direct=True),
        dict(shape=(67, 4, 5), use="sub"),
    ],
    nightly=[dict(direct=True, shape=(), const=["x"], use="overwrite")],
)

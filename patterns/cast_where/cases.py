from common.core.data import between, ties
from common.describe import OneOf, Pattern, Rewrite, Tensor

OP = Pattern(
    Rewrite("EliminateConvertNonZero", shows="!ir:Convert", on=dict(to="float64")),
    x=Tensor(("float32",), shapes=[(3, 7)], values=ties, families={"small": between(-1.5, 1.5)}),
    to=OneOf("bool", "float64", "int32"),
    picked=[dict(to="int32", values="small")],
)

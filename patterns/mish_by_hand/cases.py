from common.core.tensors import Array
from common.describe import Choice, OneOf, Pattern, Rewrite, Tensor, require
from common.describe.constants import filled


def derive(
    x: Array, one: float | None, held: str, mish: bool, tap: bool
) -> dict[str, Array | None]:
    require(mish or not tap)
    require(one or (mish and held == "scalar"))
    return {"one": filled(x, one, held) if one else None}


OP = Pattern(
    Rewrite("SoftPlusFusion", shows="ir:SoftPlus"),
    Rewrite("SoftPlusToMishFusion", shows="ir:Mish", on=dict(mish=True, one=None)),
    Rewrite("SoftPlusToMishFusion", shows="ir:Mish", on=dict(mish=True)),
    x=Tensor(("float32", "float16"), shapes=[(3, 67)]),
    one=Choice(1, None, 1 + 2**-10),
    held=Choice("scalar", "row", "higher"),
    mish=OneOf(False, True),
    tap=OneOf(False, True),
    derive=derive,
    const=["one"],
    rounds=True,
    picked=[dict(one=1 + 2**-10, held="higher")],
    nightly=[dict(held="doubling"), dict(mish=True, one=2)],
    bench=[dict(shape=(1, 56, 56, 64), mish=True)],
)

from common.core.tensors import Array
from common.describe import Choice, OneOf, Pattern, Rewrite, Tensor
from common.describe.constants import filled

SPELT_OUT = dict(one=1, beta="scalar")


def derive(x: Array, beta: str | None, one: float | None) -> dict[str, Array | None]:
    return {
        "beta": filled(x, 1.75, beta) if beta else None,
        "one": filled(x, one) if one else None,
    }


OP = Pattern(
    Rewrite("SwishFusionWithSigmoid", shows="ir:Swish"),
    Rewrite("SwishFusionWithSigmoidWithBeta", shows="ir:Swish", on=dict(beta="scalar")),
    Rewrite("SwishFusionWithoutBeta", shows="ir:Swish", on=dict(one=1)),
    Rewrite("SwishFusionWithBeta", shows="ir:Swish !ir:Multiply", on=SPELT_OUT),
    x=Tensor(("float32", "float16"), shapes=[(3, 67), (4, 1)]),
    beta=Choice(None, "scalar", "single", "row", "higher", "doubling"),
    one=Choice(None, 1, 1 + 2**-10),
    tap=OneOf(False, True),
    derive=derive,
    const=["beta", "one"],
    rounds=True,
    picked=[SPELT_OUT | dict(beta="row"), dict(beta="scalar", const="none"), dict(one=1, tap=True)],
    nightly=[dict(beta="single", const="none"), SPELT_OUT | dict(const=["one"])],
    bench=[dict(shape=(1, 56, 56, 64))],
)

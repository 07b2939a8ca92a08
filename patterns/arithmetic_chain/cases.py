from common.core.tensors import Array, Arrays
from common.describe import Choice, OneOf, Pattern, Rewrite, Tensor, require
from common.describe.constants import filled

# With a of -1, these make a quotient and a difference of b and x.
QUOTIENT, DIFFERENCE = (dict(form=form, const=["a"]) for form in ("pow_mul", "mul_add"))
CLAMP = dict(form="max_min")


def derive(x: Array, dtype: str, form: str, pair: tuple[float, float], held: str) -> Arrays:
    require(form != "pow_mul" or dtype != "int32")
    return {"a": filled(x, pair[0], held), "b": filled(x, pair[1])}


OP = Pattern(
    Rewrite("AddAddFusion", shows="ir:Add=1"),
    Rewrite("MultiplyMultiplyFusion", shows="ir:Multiply=1", on=dict(form="mul_mul")),
    Rewrite("DivideFusion", shows="ir:Divide", on=QUOTIENT),
    Rewrite("SubtractFusion", shows="ir:Subtract", on=DIFFERENCE),
    Rewrite("ClampFusion", shows="ir:Clamp", on=CLAMP),
    x=Tensor(("float32", "int32"), shapes=[(3, 67)]),
    form=OneOf("add_add", "add_mul", "min_max"),
    pair=Choice(rising=(-1, 1.5), falling=(2, -0.75)),
    held=Choice("scalar", "row", "higher"),
    tap=OneOf(False, True),
    derive=derive,
    const=["a", "b"],
    rounds=True,
    picked=[
        *(graph | dict(held="higher") for graph in (QUOTIENT, DIFFERENCE, CLAMP)),
        CLAMP | dict(pair="falling"),
        dict(form="add_sub"),
    ],
    nightly=[dict(form="min_max", pair="falling", held="higher")],
    bench=[dict(shape=(1, 56, 56, 64), form="add_mul")],
)

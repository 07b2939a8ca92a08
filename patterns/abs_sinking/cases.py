from common.describe import OneOf, Pattern, Rewrite, Tensor, require


def derive(of: str, less: int, joined: bool, tap: bool) -> None:
    require(not tap or of == "sizes" or less or joined)  # or there is no inner result


OP = Pattern(
    Rewrite("AbsSinking", shows="!ir:Abs"),
    Rewrite("AbsSinking", shows="ir:Concat !ir:Abs", on=dict(joined=True)),
    x=Tensor(("float32",), shapes=[(7,)]),
    of=OneOf("sizes", "values"),
    less=OneOf(0, 9),
    joined=OneOf(False, True),
    tap=OneOf(False, True),
    derive=derive,
    rounds=True,
    picked=[dict(of="values", joined=True, tap=True), dict(of="values", less=9)],
    bench=[dict(of="values", joined=True, shape=(2**18,))],
)

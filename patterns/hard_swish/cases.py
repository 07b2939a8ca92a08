from common.core.data import between
from common.core.tensors import Array, Arrays
from common.describe import Choice, OneOf, Pattern, Rewrite, Tensor
from common.describe.constants import filled

SIGMOIDS: dict[str, dict[str, object]] = {
    "HSigmoidFusionWithClampMul": {},
    "HSigmoidFusionWithClampDiv": dict(divide=True),
    "HSigmoidFusionWithReluMul": dict(clamp="relu"),
    "HSigmoidFusionWithReluDiv": dict(clamp="relu", divide=True),
    "HSigmoidFusionWithoutRelu": dict(clamp="maximum", divide=True),
}
SWISHES: dict[str, dict[str, object]] = {
    "HSwishFusionWithHSigmoid": dict(times_x="after"),
    "HSwishFusionWithClamp": dict(times_x="before"),
    "HSwishFusionWithReluMul": dict(times_x="before", clamp="relu"),
    "HSwishFusionWithReluDiv": dict(times_x="before", clamp="relu", divide=True),
}


def derive(x: Array, divide: bool, off: str | None, held: str) -> Arrays:
    six = 1 / 0.1666 if off == "scale" else 6
    return {
        "three": filled(x, 3 + 2**-8 * (off == "three"), held),
        "scale": filled(x, six if divide else 1 / six),
    }


OP = Pattern(
    *(Rewrite(name, shows="ir:HSigmoid", on=on) for name, on in SIGMOIDS.items()),
    *(Rewrite(name, shows="ir:HSwish", on=on) for name, on in SWISHES.items()),
    x=Tensor(("float32", "float16"), shapes=[(3, 67)], values=between(-5, 5)),
    clamp=OneOf("relu6", "relu", "maximum"),
    divide=OneOf(False, True),
    times_x=OneOf("never", "before", "after"),
    off=Choice(None, "three", "scale"),
    held=Choice("scalar", "higher"),
    derive=derive,
    const=["three", "scale"],
    rounds=True,
    picked=[dict(times_x="before", off="scale")],
    nightly=[dict(held="row"), dict(held="doubling")],
    bench=[dict(shape=(1, 56, 56, 64), times_x="after")],
)

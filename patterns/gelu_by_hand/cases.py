import math

from common.core.data import between
from common.core.tensors import Array, Arrays
from common.core.tolerance import Rounding
from common.describe import Choice, OneOf, Pattern, Rewrite, Tensor
from common.describe.constants import filled

GRAPHS = {
    "GeluFusionWithErfOne": {},
    "GeluFusionWithErfTwo": dict(halved="product"),
    "GeluFusionWithErfThree": dict(halved="sum"),
    "GeluFusionWithErfFour": dict(curve="erf_times", halved="terms"),
    "GeluFusionWithTanh": dict(curve="tanh"),
    "GeluFusionWithTanhNoPower": dict(curve="tanh_factored"),
}
ROOTS = {"erf": math.sqrt(2), "erf_times": math.sqrt(0.5)}


def derive(x: Array, curve: str, off: float, held: str) -> Arrays:
    root = ROOTS.get(curve, math.sqrt(2 / math.pi))
    return {"root": filled(x, root + off), "half": filled(x, 0.5, held)}


OP = Pattern(
    *(Rewrite(name, shows="ir:Gelu", on=on) for name, on in GRAPHS.items()),
    x=Tensor(("float32", "float16"), shapes=[(3, 67)], values=between(-4, 4)),
    curve=OneOf("erf", "erf_times", "tanh", "tanh_factored"),
    halved=OneOf("x", "product", "sum", "terms"),
    off=Choice(0, 0.0008),
    held=Choice("scalar", "higher"),
    derive=derive,
    const=["root", "half"],
    rounds=Rounding(floor=1.2e-6, reason="It is Erf's absolute error, times half of an x up to 4."),
    picked=[dict(curve="tanh", off=0.008)],
    nightly=[dict(off=0.02), dict(curve="tanh", off=0.02), dict(held="doubling")],
    bench=[dict(shape=(128, 3072))],
)

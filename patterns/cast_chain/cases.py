import numpy as np

from common.core.tensors import Array, Arrays
from common.describe import OneOf, Pattern, Rewrite, Tensor, require
from common.describe.tiers import AWKWARD


def derive(x: Array, through: str, values: str) -> Arrays:
    """Eighths, whose products are exact. No negative float has an unsigned value."""
    if "float" in through:
        return {}
    if values in AWKWARD["float32"]:
        require(through == "bool")  # a float that an integer type cannot hold has no defined answer
        return {}
    return {"x": np.round((np.abs(x) if through == "uint8" else x) * 32) / 8}


OP = Pattern(
    Rewrite("TokenizeSnippets", shows="Subgraph=1 !Convert", on=dict(through="int8", scaled=True)),
    x=Tensor(("float32",), shapes=[(3, 67)]),
    through=OneOf("int32", "int8", "uint8", "int64", "bool", "float16", "bfloat16"),
    scaled=OneOf(False, True),
    residue=OneOf(False, True),
    derive=derive,
    rounds=True,
    picked=[dict(through="float16", residue=True), dict(through="bool", values="specials")],
    bench=[dict(shape=(1, 56, 56, 64))],
)

import numpy as np

from common.core.tensors import Array, Arrays, as_tensor
from common.describe import Choice, OneOf, Op, Tensor
from common.describe.texts import each_of

# Each _ becomes the separator.
PLAIN = each_of("one", "a_b", "Ab_cd_ef_gh_ij", "café_日本語_🙂", "x" * 70 + "_y")
FAMILIES = {
    "gaps": each_of("_a", "a_", "a__b", "_", "__a___b__"),
    "blank": each_of("", "a_b", "c"),
    "spaces": each_of("a\tb\nc_d", "a\vb\fc\rd", "a\u00a0b\u3000c"),  # only ASCII ones count
}


def derive(text: Array, at: str) -> Arrays:
    """An empty separator stands for any run of white space."""
    parts = [each.replace(b"_", (at or " ").encode()) for each in text.tolist()]
    return {"text": np.array(parts, "S"), "sep": as_tensor(at)}


OP = Op(
    text=Tensor(["string"], rank=(1, 1), values=PLAIN, families=FAMILIES),
    at=Choice(comma=",", space=" ", white="", long="<>", wide="、"),
    maxsplit=OneOf(-1),
    derive=derive,
    const=["sep"],
    outputs=["places", "pieces", "sizes"],
    picked=[
        *(dict(at="white", values=values) for values in FAMILIES),
        dict(maxsplit=4),
        dict(at="long"),
    ],
    nightly=[
        *(dict(maxsplit=most, at=at) for most in (0, 1, 2) for at in ("comma", "white")),
        *(dict(at=special) for special in (".", "||")),
    ],
    bench=[dict(shape=(4096,), at="white")],
)

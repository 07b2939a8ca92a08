import numpy as np

from common.core.data import EVERY_TYPE, INDEX_TYPES
from common.core.tensors import Array, Arrays
from common.describe import Choice, Op, Tensor, require


def derive(x: Array, to: str, index: str) -> Arrays:
    require(to != "scalar" or x.size == 1)
    shape = {
        "rows": (-1, *x.shape[-1:]),
        "columns": (*x.shape[:1], -1),
        "flat": (-1,),
        "reversed": x.shape[::-1],
        "ones": (1, -1, 1),
        "same": x.shape,
        "scalar": (),
    }[to]
    return {"shape": np.array(shape, index)}


OP = Op(
    x=Tensor(EVERY_TYPE),
    to=Choice("rows", "columns", "flat", "reversed", "ones", "same", "scalar"),
    index=Choice(*INDEX_TYPES),
    derive=derive,
    const=["shape"],
    # A 0 is a size, where OpenVINO's own Reshape can take it to mean "as in the input".
    picked=[dict(shape=(0, 4, 5), to="reversed")],
    written=[{}, dict(to="reversed"), dict(const="none")],
    nightly=[dict(shape=(0, 4, 5), to="columns"), dict(shape=(1,), to="scalar", const="none")],
)

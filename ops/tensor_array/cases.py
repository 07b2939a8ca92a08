from numpy.random import Generator

from common.core.data import EVERY_TYPE
from common.core.tensors import Array, Arrays
from common.describe import OneOf, Op, Tensor, require


def derive(rng: Generator, x: Array, fill: str, use: str) -> Arrays:
    require(len(x) > (fill in ("write", "write_first", "ragged", "short_first")))
    require(x.ndim > 1 or use not in ("concat", "lengths"))
    order = rng.permutation(len(x)).astype("int32")
    return {"order": order[::-1] if order[0] == 0 else order}  # never the plain order


OP = Op(
    x=Tensor(EVERY_TYPE, rank=(1, 4)),
    fill=OneOf("scatter", "write", "loop"),
    use=OneOf("gather", "pick", "read", "concat", "lengths", "size"),
    shaped=OneOf(True, False),  # whether the array is told its element_shape
    dynamic_size=OneOf(False),
    derive=derive,
    picked=[
        *(dict(fill=fill, dynamic_size=True) for fill in ("scatter", "loop")),
        dict(fill="gap"),
        dict(fill="ragged", use="concat", shaped=False),
        dict(fill="loop", shape=(9, 4, 5)),
    ],
    nightly=[
        dict(fill="short_first", use="concat", shaped=False),
        dict(fill="nothing"),
        *(dict(fill="write_first", shaped=shaped) for shaped in (True, False)),
        dict(fill="loop", dynamic_size=True, use="size"),
        dict(fill="loop", dynamic_size=True, shapes="resized"),
        dict(fill="loop", shaped=False, shapes="dynamic"),
    ],
    bench=[dict(fill="loop", shape=(100, 32, 256))],
)

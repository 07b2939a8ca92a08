from collections.abc import Callable

from common.core.data import NUMBERS
from common.core.tensors import Array, Arrays, Shape
from common.describe import OneOf, Op, Tensor, require


def derive(draw: Callable[[Shape], Array], x: Array, data_format: str) -> Arrays:
    require(data_format == "NHWC" or x.ndim > 2)
    return {"bias": draw((x.shape[-1 if data_format == "NHWC" else 1],))}


OP = Op(
    x=Tensor(NUMBERS, rank=(2, 5)),
    data_format=OneOf("NHWC", "NCHW"),
    derive=derive,
    const=["bias"],
    rounds=True,
    # With equal sizes, a bias along the wrong axis still fits. NCHW means axis 1 at every rank.
    picked=[
        *(dict(shape=(3,) * rank, data_format="NCHW") for rank in (3, 4, 5)),
        dict(shape=(3, 3, 3, 3)),
        dict(dtype="complex64", data_format="NCHW"),
    ],
    nightly=[dict(data_format="NCHW", shapes=shapes) for shapes in ("dynamic", "unranked")],
    bench=[dict(shape=(8, 56, 56, 64)), dict(shape=(8, 64, 56, 56), data_format="NCHW")],
)

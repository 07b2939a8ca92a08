import numpy as np

from common.core.data import INDEX_TYPES, NUMBERS
from common.core.tensors import Array, Arrays
from common.describe import Choice, Op, Tensor, require


def derive(x: Array, below: int, above: int, index: str) -> Arrays:
    require(below <= x.shape[-2] and above <= x.shape[-1])
    return {"lower": np.array(below, index), "upper": np.array(above, index)}


OP = Op(
    x=Tensor((*NUMBERS, "bool"), rank=(2, 5)),
    below=Choice(1, -1, 0, 4),  # diagonals to keep; any negative count keeps all
    above=Choice(2, 0, -1, -3),
    index=Choice(*INDEX_TYPES),
    derive=derive,
    const=["lower", "upper"],
    picked=[dict(below=-1, above=0), dict(shape=(7, 3), below=0, above=-1)],
    bench=[dict(shape=(12, 384, 384), below=-1, above=0)],  # a causal mask
)

import numpy as np

from common.core.data import EVERY_TYPE, INDEX_TYPES
from common.core.tensors import Array, Arrays, Shape
from common.describe import Choice, Op, Tensor, require


def derive(x: Array, leading: Shape, stretch: int, index: str) -> Arrays:
    shape = (*leading, *(stretch if size == 1 else size for size in x.shape))
    require(len(shape) <= 5)  # the most that TensorFlow's kernel is sure to take
    return {"shape": np.array(shape, index)}


OP = Op(
    x=Tensor(
        EVERY_TYPE,
        shapes=[(4, 1, 5), (), (1,), (14, 1), (1, 67), (1, 4, 1, 5), (2, 1, 3, 1, 2), (0, 1, 5)],
    ),
    leading=Choice((2,), (), (1,), (2, 3)),  # the axes that are added
    stretch=Choice(3, 1, 17),  # what each size of 1 becomes
    index=Choice(*INDEX_TYPES),
    derive=derive,
    const=["shape"],
    picked=[dict(shape=(14, 1), stretch=67)],
    nightly=[dict(stretch=0), dict(leading=(0,)), dict(shape=(), leading=())],
    bench=[dict(shape=(8, 1, 384), leading=(), stretch=384)],  # an attention mask
)

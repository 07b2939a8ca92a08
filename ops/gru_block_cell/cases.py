from collections.abc import Callable

from common.core.tensors import Array, Arrays, Shape
from common.core.tolerance import Rounding
from common.describe import Choice, OneOf, Op, Tensor, require


def derive(draw: Callable[[Shape], Array], x: Array, cells: int) -> Arrays:
    batch, inputs = x.shape
    require(inputs)
    rows = inputs + cells
    return {
        "h_prev": draw((batch, cells)),
        "w_ru": draw((rows, 2 * cells)) / max(4, rows // 8),
        "w_c": draw((rows, cells)) / max(4, rows // 8),
        "b_ru": draw((2 * cells,)),
        "b_c": draw((cells,)),
    }


OP = Op(
    x=Tensor(["float32"], rank=(2, 2)),
    cells=Choice(3, 1, 5, 19),
    gates=OneOf(False),
    derive=derive,
    rounds=Rounding(staged=True),
    const=["w_ru", "w_c", "b_ru", "b_c"],
    picked=[dict(gates=True)],
    bench=[dict(shape=(32, 512), cells=512)],
)

from collections.abc import Callable

import numpy as np

from common.core.tensors import Array, Arrays, Shape
from common.core.tolerance import Rounding
from common.describe import Choice, OneOf, Op, Tensor, require


def derive(draw: Callable[[Shape], Array], x: Array, cells: int, skipped: int) -> Arrays:
    steps, batch, inputs = x.shape
    require(skipped <= steps and steps and batch and inputs)
    return {
        "seq_len_max": np.array(steps - skipped, "int64"),  # later outputs are zeros
        "cs_prev": draw((batch, cells)) * 2,
        "h_prev": draw((batch, cells)),
        "w": draw((inputs + cells, 4 * cells)) / max(4, (inputs + cells) // 8),
        "b": draw((4 * cells,)),
        "peepholes": draw((3, cells)),
    }


OP = Op(
    x=Tensor(["float32", "float16"], rank=(3, 3)),
    cells=Choice(3, 1, 19),
    skipped=Choice(0, 1),
    forget_bias=OneOf(1.0, 0.0, -0.5),
    cell_clip=OneOf(-1.0),
    use_peephole=OneOf(False),
    gates=OneOf(False),
    derive=derive,
    rounds=Rounding(staged=True),
    const=["w", "b", "peepholes"],
    outputs=["cs", "h"],
    picked=[dict(cell_clip=3.0), dict(use_peephole=True), dict(gates=True), dict(skipped=3)],
    nightly=[dict(cell_clip=0.0), dict(shape=(40, 2, 5))],
    bench=[dict(shape=(50, 8, 256), cells=256)],
)

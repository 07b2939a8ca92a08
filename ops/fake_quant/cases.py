from typing import Any

import numpy as np

from common.core.case import Case
from common.core.data import between
from common.core.tensors import Array
from common.core.tolerance import Rounding
from common.describe import Choice, OneOf, Op, Tensor, require

VARS, ARGS, CHANNELS = (f"FakeQuantWithMinMax{end}" for end in ("Vars", "Args", "VarsPerChannel"))
ENDS = np.arange(1, 17) / 4


def derive(
    x: Array, values: str, span: tuple[float, float], num_bits: int, narrow_range: bool, op: str
) -> dict[str, Any]:
    require(values != "specials")  # TensorFlow does not say which level a NaN takes
    require(op != CHANNELS or x.ndim)
    shrink = np.resize([1, 0.5, 0.25], x.shape[-1]) if op == CHANNELS else 1
    low, high = (np.array(end * shrink, np.float32) for end in span)
    # Halfway between two levels, rounding would decide. So each value moves towards its level.
    step = (high - low).astype(float) / (2**num_bits - 1 - narrow_range)
    levels = np.round(np.clip(x, -8, 8) / step) * step
    x = np.where(np.abs(x) < 8, (x + levels) / 2, x).astype(x.dtype)
    return {"x": x, "min": span[0] if op == ARGS else low, "max": span[1] if op == ARGS else high}


def fixed(name: str, x: Any, low: Any, high: Any, **attrs: Any) -> Case:
    operands = {n: np.array(v, np.float32) for n, v in dict(x=x, min=low, max=high).items()}
    return Case(name, operands, attrs, const=("min", "max"))


OP = Op(
    x=Tensor(["float32"], values=between(-7, 7)),
    # The range is moved until zero is a level. In a symmetric one, zero starts halfway between two.
    span=Choice(
        skewed=(-1.25, 5.5),
        symmetric=(-6.0, 6.0),
        relu6=(0.0, 6.0),
        positive=(1.0, 5.5),
        negative=(-5.5, -1.0),
    ),
    num_bits=OneOf(8, 2, 5, 16),
    narrow_range=OneOf(False, True),
    op=OneOf(VARS, ARGS, CHANNELS),
    followed=OneOf(False),  # by another op, which lets the plugin rewrite more
    derive=derive,
    const=["min", "max"],
    rounds=Rounding(
        floor=3e-6,
        reason="A level is counted up from the low end, so near zero it has that end's error.",
    ),
    picked=[
        dict(op=ARGS),
        dict(op=ARGS, span="symmetric", stripped=True),
        dict(op=CHANNELS, shape=(2, 3, 3, 3)),
        dict(op=CHANNELS, shape=(4, 5), narrow_range=True),
        dict(num_bits=16, const="none"),
        dict(values="infinities"),
        fixed("halfway", np.arange(-5, 6) / 2, -4, 3, num_bits=3),
        fixed("mixed", [[-9] * 3, [0.3] * 3, [9] * 3], [-1.25, 1, -3], [5.5, 3, -1], op=CHANNELS),
    ],
    nightly=[
        *(dict(followed=True, num_bits=bits) for bits in (4, 8, 16)),
        *(
            dict(op=CHANNELS, shape=(3, 3, 4, 8), narrow_range=True, const=c)
            for c in ("usual", "all")
        ),
        fixed("zero_halfway", [-9, 1, 9], -2.5, 4.5, num_bits=3),
        fixed("zero_halfway_odd", [-9, 1, 9], -1.5, 5.5, num_bits=3),
        fixed("zero_halfway_narrow", [-9, 1, 9], -2.5, 3.5, num_bits=3, narrow_range=True),
        fixed("no_range", [-1, 0, 1], 0, 0),  # as before training
        fixed("dead_channel", [[-1, 1], [2, 2]], [0, -1.25], [0, 5.5], op=CHANNELS),
        fixed("symmetric", [[-9] * 16, [9] * 16], -ENDS, ENDS, op=CHANNELS),
    ],
    bench=[dict(shape=(8, 56, 56, 64)), dict(shape=(8, 56, 56, 64), op=CHANNELS)],
)

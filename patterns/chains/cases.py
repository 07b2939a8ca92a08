"""Chains that the search of random graphs found wrong, each beside one that is right.

Their entries lie with their causes, in other packages, and have their witnesses run here.
"""

from typing import Any

from common.core.case import Case, tiers
from common.core.data import distinct
from common.core.tensors import Shape
from common.core.tolerance import Rounding


def chain(name: str, dtype: str, shape: Shape, *steps: dict[str, Any]) -> Case:
    return Case(
        name, lambda rng: {"x": distinct(rng, dtype, shape)}, {"steps": steps}, rounding=Rounding()
    )


DOUBLE = dict(op="Mul", y=2)
FLATTEN = dict(op="Reshape", shape=[-1])
# With steps of 3/8, no eighth lies halfway between two levels.
NARROW = dict(op="FakeQuantWithMinMaxVars", min=0.0, max=254 * 3 / 8, narrow_range=True)
FULL = dict(op="FakeQuantWithMinMaxVars", min=0.0, max=255 * 3 / 8)
CYCLED = dict(op="GatherV2", indices=[1, 2, 0], axis=4)
SWAPPED = dict(op="GatherV2", indices=[2, 1, 0], axis=4)
MIX = dict(op="Conv3D", filter=[[[[[4.0], [2.0], [1.0]]]]], strides=[1] * 5, padding="VALID")

CASES = tiers(
    precommit=[
        chain("sum_of_middle-doubled", "int32", (3, 9, 2), dict(op="Sum", axis=1), DOUBLE),
        chain("max_of_middle-doubled", "int32", (3, 9, 2), dict(op="Max", axis=1), DOUBLE),
        chain("sum_of_last-doubled", "int32", (3, 9, 2), dict(op="Sum", axis=2), DOUBLE),
        chain("narrow-flattened", "float32", (4, 5), NARROW, FLATTEN),
        chain("narrow-rectified", "float32", (4, 5), NARROW, dict(op="Relu")),
        chain("full-flattened", "float32", (4, 5), FULL, FLATTEN),
        chain("channels_cycled-convolved", "float32", (1, 2, 2, 2, 3), CYCLED, MIX),
        chain("channels_swapped-convolved", "float32", (1, 2, 2, 2, 3), SWAPPED, MIX),
    ],
    nightly=[],
)

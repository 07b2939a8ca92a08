"""Which cases each tier holds. docs/adding-an-op.md has the same as a table.

Whatever OpenVINO often refuses gets a case of its own, so that it hides nothing else.
"""

import math
from collections.abc import Sequence

from common.core.data import INTEGERS
from common.describe.fields import Tensor
from common.describe.sweep import Options, Sweep

LEAST_SWEEP = 16  # nightly cases of the usual type, for an op with few options

# The kinds of data at the edges of each type, the likeliest to show a fault first.
AWKWARD = {
    "float32": ("specials", "extremes", "infinities"),
    "float16": ("extremes",),
    "float64": ("extremes",),
    "bfloat16": ("specials",),
    "int32": ("large", "extremes"),
    "int64": ("large", "extremes"),
    "int8": ("extremes",),
    "uint8": ("extremes",),
    "uint32": ("extremes",),
}


def add_precommit(
    sweep: Sweep, tensor: Tensor, own: Sequence[str], outputs: Sequence[str], everyday: list[str]
) -> None:
    """`own` names the op's attributes and choices, and `everyday` the harmless kinds of data."""
    usual = tensor.dtypes[0]
    shapes = tensor.main_shapes()
    vary: Options = {name: sweep.options[name] for name in own}
    vary = {**vary, "values": everyday, "const": ["usual", "rest"]}
    if not sweep.add({"shape": shapes[0]}, {"values": everyday[:1]}):
        raise ValueError(f"`derive` allows no case of the shape {shapes[0]}")
    # On a tiny shape, or along an axis of size 1, most options make no difference.
    roomy = [shape for shape in shapes if math.prod(shape) > 12 and 1 not in shape[1:]]
    sweep.cover({**vary, "shape": roomy or shapes}, vary, 1)
    for goal in sweep.cover({**vary, "shape": tensor.all_shapes()}, own, 1):
        raise ValueError(f"no valid case has {goal}. Remove that option, or add a shape for it")
    sweep.cover({**vary, "shape": shapes}, ["shape"], 1)
    sweep.add({"shapes": "resized", "stripped": True})
    sweep.add({"const": "none"})
    for output in outputs:
        sweep.add({"only": output})
    for family in AWKWARD.get(usual, ())[:2]:
        sweep.add({"values": family})
    for family in tensor.families:
        sweep.add({"values": family})
    if integer := next((t for t in tensor.dtypes if t in INTEGERS), None):
        sweep.add({"dtype": integer})
        for family in AWKWARD.get(integer, ())[:1]:
            sweep.add({"dtype": integer, "values": family})
    any(sweep.add({"shape": shape}) for shape in tensor.empty_shapes())


def add_nightly(
    sweep: Sweep, tensor: Tensor, own: Sequence[str], outputs: Sequence[str], everyday: list[str]
) -> None:
    attributes = {name: sweep.options[name] for name in own}
    shaped = attributes | {"shape": tensor.all_shapes()}
    vary = shaped | {"values": everyday, "const": ["usual", "rest"]}
    sweep.cover(vary, own, 2)
    sweep.cover(vary, ["shape"], 1)
    for _ in range(LEAST_SWEEP - len(sweep.cases)):
        sweep.add({}, vary, only_new=True)

    for mode in (
        {"shapes": "resized"},
        {"shapes": "resized", "const": "rest"},
        {"shapes": "resized", "const": "none"},
        {"shapes": "dynamic"},
        {"const": "none"},
        {"const": "first"},
        *({"only": output} for output in outputs),
    ):
        sweep.add(mode, shaped, only_new=True)
    for alone in ({"shapes": "dynamic"}, {"shapes": "unranked"}, {"const": "all"}):
        sweep.add(alone)
    for shape in tensor.empty_shapes():
        sweep.add({"shape": shape})
    any(sweep.add({"shape": shape, "shapes": "resized"}) for shape in tensor.empty_shapes())

    for dtype in tensor.dtypes:
        if not sweep.add({"dtype": dtype}):
            raise ValueError(f"no valid case has the type {dtype}. Remove it from the Tensor")
        for family in AWKWARD.get(dtype, ()):
            sweep.add({"dtype": dtype, "values": family})
    for family in [*AWKWARD.get(tensor.dtypes[0], ())[:1], *tensor.families]:
        sweep.add({"values": family}, attributes | {"shape": tensor.main_shapes()}, only_new=True)
    if "int32" in tensor.dtypes:  # which has kernels of its own
        for _ in range(3):
            sweep.add({"dtype": "int32"}, shaped | {"const": vary["const"]}, only_new=True)

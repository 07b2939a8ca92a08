"""Parts for an op's strategy.py. The first choice in each is the simplest, for shrinking."""

import math
from typing import Any

import numpy as np
from hypothesis import strategies as st

from common.core import data
from common.core.tensors import Array, Shape, as_tensor

# Mostly small; sometimes empty, or just past a vector width.
SIZES = st.sampled_from([1, 2, 3, 4, 5, 1, 2, 3, 4, 2, 3, 0, 9, 17, 33])


def shapes(min_rank: int = 0, max_rank: int = 4) -> st.SearchStrategy[Shape]:
    sizes = st.lists(SIZES, min_size=min_rank, max_size=max_rank)
    # A size of 0 counts as 1, because a later run of the case fills that axis.
    return sizes.map(tuple).filter(lambda shape: math.prod(filter(None, shape)) <= 5000)


@st.composite
def broadcastable(draw: st.DrawFn, max_rank: int = 4) -> tuple[Shape, Shape]:
    whole = draw(shapes(max_rank=max_rank))

    def part() -> Shape:
        if not draw(st.booleans()):
            return whole
        kept = whole[draw(st.integers(0, len(whole))) :]
        return tuple(1 if draw(st.booleans()) else size for size in kept)

    return part(), part()


def ordinary(dtype: str) -> st.SearchStrategy[Any]:
    """Values that every precision holds exactly."""
    if dtype == "string":
        return st.sampled_from(data.STRINGS) | st.text(
            st.characters(codec="utf-8", min_codepoint=1)
        )
    if dtype == "bool":
        return st.booleans()
    if dtype in data.COMPLEX:
        return st.builds(complex, ordinary("float32"), ordinary("float32"))
    if dtype in data.INTEGERS:
        return st.integers(0 if dtype in data.UNSIGNED else -5, 5)
    return st.integers(-32, 32).map(lambda eighths: eighths / 8)


def awkward(dtype: str) -> dict[str, st.SearchStrategy[Any]]:
    """Families of values for a type, under the words that cases and known failures use for them."""
    families = {"": ordinary(dtype)}
    if dtype in data.FLOATS + data.INTEGERS:
        families["extremes"] = st.sampled_from(data.extremes(dtype).tolist())
    if dtype in data.FLOATS:
        families["specials"] = st.sampled_from(data.specials(dtype).tolist()[::-1])
        families["fractions"] = st.floats(0.125, 2) | st.floats(-2, -0.125)
    return families


@st.composite
def tensors(draw: st.DrawFn, dtype: str, shape: Shape, values: st.SearchStrategy[Any]) -> Array:
    """A short list of values, repeated to fill the shape, so that large tensors shrink quickly."""
    pool = draw(st.lists(values, min_size=1, max_size=max(1, min(math.prod(shape), 13))))
    return as_tensor(np.resize(np.array(pool, object if dtype == "string" else dtype), shape))


@st.composite
def placement(draw: st.DrawFn, *operands: str) -> dict[str, Any]:
    """The `const` and `shapes` of a Case."""
    const = draw(st.sampled_from([(), (), *((name,) for name in operands)]))
    return {"const": const, "shapes": draw(st.sampled_from(["static", "static", "dynamic"]))}

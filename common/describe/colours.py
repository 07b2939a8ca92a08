"""Data for the ops that take the three channels of a pixel together."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from common.core.data import Fill, between
from common.core.tensors import Array, Shape
from common.describe.fields import Tensor, require
from common.describe.recipe import POOLS

SHAPES = [(2, 4, 5, 3), (2, 67, 3), (1, 1, 3), (2, 1, 3, 3, 3), (0, 4, 5, 3)]


def palette(rng: Generator, dtype: str, shape: Shape) -> Array:
    """Few levels, which makes black, greys and pure colours."""
    return np.asarray(rng.choice([0, 0.5, 1], shape)).astype(dtype)


def pixels(dtypes: Sequence[str], any_range: bool = False) -> Tensor:
    """Images from 0 to 1. With `any_range`, also as the other ranges that models take."""
    families: dict[str, Fill] = {"ties": palette}
    if any_range:
        families |= {"bytes": between(64, 255), "centred": between(-1, 1)}
    domain = None if any_range else (0, 1)
    return Tensor(dtypes, shapes=SHAPES, values=between(0, 1), families=families, domain=domain)


def require_colours(values: str, images: Array) -> None:
    """A `derive`: a pixel has three channels, and infinity, NaN or 1e38 is not a colour."""
    require(images.shape[-1] == 3 and values not in POOLS)


def grey(levels: Array) -> Array:
    """For `predictions`: pixels whose three channels are all at these levels."""
    return np.stack([levels] * 3, axis=-1)

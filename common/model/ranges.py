"""The range of values that an input expects."""

from dataclasses import dataclass

import numpy as np

from common.core.tensors import Array, Shape
from common.model.preparation import Preparation


@dataclass(frozen=True, eq=False)
class Range:
    """An input `x` becomes a number near 1 in size as `(x - centre) / spread`."""

    centre: Array
    spread: Array

    @property
    def is_usual(self) -> bool:
        near_one = (np.abs(self.spread) >= 0.1) & (np.abs(self.spread) <= 10)
        return bool(np.all(near_one) and np.all(np.abs(self.centre) <= 3 * np.abs(self.spread)))

    def is_of_pixels(self, shape: Shape) -> bool:
        """Images that are only centred, as for the first ResNets, keep their spread of 1."""
        wide = np.all((self.spread > 20) & (self.spread < 300))
        centred = np.all(self.spread == 1) and np.all(self.centre > 50) and shape[-1:] == (3,)
        return len(shape) >= 3 and bool(
            (wide or centred) and np.all(np.abs(self.centre - 128) <= 128)
        )

    def spread_over(self, shape: Shape) -> tuple[Array, Array]:
        """Each element's centre and spread, or their means where they do not fit the shape."""
        try:
            return np.broadcast_to(self.centre, shape), np.broadcast_to(self.spread, shape)
        except ValueError:
            return np.full(shape, self.centre.mean()), np.full(shape, self.spread.mean())


def of_data(preparation: Preparation, after: Range | None) -> Range:
    """Of the data that is to lie in the range `after` once it is prepared."""
    centre, spread = (after.centre.mean(), after.spread.mean()) if after else (0, 1)
    mean, scale = np.array(preparation.mean), np.array(preparation.scale)
    return Range(np.asarray(mean + centre * scale), np.asarray(spread * scale))

"""One conversion of a model, saved both ways, and the IRs that lie between the two."""

import functools
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from common.core.tensors import Array
from common.engines.ir import Constant, Ir

F16_MAX = 65504.0
F16_SMALLEST = 2.0**-24
F16_BITS = 11


def as_saved(values: Array) -> Array:
    """What OpenVINO's compression makes of them."""
    within_range = np.where(np.abs(values) < F16_SMALLEST, 0, np.clip(values, -F16_MAX, F16_MAX))
    return within_range.astype(np.float16)


def with_fewer_digits(values: Array) -> Array:
    """Rounded as f16 rounds, but however large or small they are."""
    fraction, exponent = np.frexp(values)
    with np.errstate(over="ignore"):
        rounded = np.ldexp(np.round(fraction * 2**F16_BITS) / 2**F16_BITS, exponent)
    return np.asarray(np.where(np.isfinite(rounded), rounded, values))


@dataclass(frozen=True)
class Conversion:
    plain: Ir
    compressed: Ir

    @functools.cached_property
    def rounded(self) -> list[Constant]:
        """The constants of the plain IR that compression changes."""
        places = {constant.place for constant in self.compressed.constants if constant.compressed}
        held = (constant for constant in self.plain.constants if constant.place in places)
        return [c for c in held if not np.array_equal(as_saved(c.values), c.values, equal_nan=True)]

    def twin(
        self, rounding: Callable[[Array], Array], xml: Path, only: Iterable[Constant] | None = None
    ) -> Ir:
        """The plain IR with rounded values, still in float32. So it runs on the same kernels."""
        chosen = self.rounded if only is None else only
        return self.plain.with_values({c.place: rounding(c.values) for c in chosen}, xml)


@dataclass(frozen=True)
class Likeness:
    """How the constants of a user's IR stand to those of a fresh conversion."""

    altered: list[Constant]  # most of each is as in the fresh one, but the rest is plainly not
    rounded_alike: bool  # each has its like there, so rounding cannot explain other outputs

    @classmethod
    def of(cls, theirs: Ir, fresh: Conversion) -> "Likeness":
        compressed = any(constant.compressed for constant in theirs.constants)
        ours = (fresh.compressed if compressed else fresh.plain).constants
        exact = {constant.values.tobytes() for constant in ours}
        by_size = defaultdict(list)
        for constant in ours:
            by_size[constant.values.size, constant.values.dtype].append(constant.values)
        altered, alike = [], True
        for constant in theirs.constants:
            values = constant.values
            if values.tobytes() not in exact:
                if any(_is_altered(values, other) for other in by_size[values.size, values.dtype]):
                    altered.append(constant)
                else:
                    alike &= _is_round(values)
        return cls(altered, alike)


def _is_altered(values: Array, original: Array) -> bool:
    """Another way of folding moves a few values by a rounding, and zeros are alike by chance."""
    same = np.count_nonzero((values == original) & (original != 0))
    if not _is_round(original) and 2 * same >= np.count_nonzero(original) > 0:
        with np.errstate(all="ignore"):
            return not np.allclose(values, original, rtol=2.0**-8, atol=0, equal_nan=True)
    return False


def _is_round(values: Array) -> bool:
    """Whether they are numbers such as 0, 0.5 or 255, which no rounding has touched."""
    with np.errstate(all="ignore"):
        return bool(np.all((4 * values.astype(np.float32) % 1 == 0) & (np.abs(values) <= 256)))

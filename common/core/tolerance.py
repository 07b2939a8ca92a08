"""What an op says of its rounding, and the rule that a reference keeps for each output."""

import msgspec

from common.core.precision import Computed

F32_UNITS = 32  # allowed in f32. An element's unit is its magnitude times the unit roundoff
SHORT_SUM = 64  # up to this many terms, a sum needs no more room than any other result


class Rounding(msgspec.Struct, frozen=True, kw_only=True):
    """What an op says of its float outputs, when they are not exact."""

    units: float = F32_UNITS
    floor: float = 0.0  # an absolute error that f32 may have however small the result is
    reason: str = ""
    outputs: tuple[str, ...] = ()  # those that round, if not all of them
    terms: int = 0  # of its longest sum, where the operands' shapes would overstate that
    staged: bool = False  # its sums are no longer than an axis, though each result rests on more

    def __post_init__(self) -> None:
        loosens = self.units > F32_UNITS or self.floor or self.terms > SHORT_SUM
        if loosens and not self.reason.strip():
            raise ValueError(
                f"a floor, over {F32_UNITS} units or over {SHORT_SUM} terms needs a `reason`"
            )


class Exact(msgspec.Struct, frozen=True, tag="exact"):
    """The same value, or that value rounded to the 16-bit type that the model held it in."""


class ExactSum(msgspec.Struct, frozen=True, tag="exact_sum"):
    """For data that leaves nothing to round: the same number, though a zero may have either sign.

    Only an output of a 16-bit type is allowed its one last rounding.
    """


class Measured(msgspec.Struct, frozen=True, tag="measured"):
    """Within some units of the truth, where each element's magnitude was measured."""

    units: float = F32_UNITS
    floor: float = 0.0
    growth: float = 1.0  # of the error along a long sum
    narrowest: str = "f32"  # of the graph's float types


class Stated(msgspec.Struct, frozen=True, tag="stated"):
    """Each element's magnitude is its bound, as when that was measured on a whole graph."""

    measured_in: Computed  # the coarsest type that the graph's floats were held in


class Steps(msgspec.Struct, frozen=True, tag="steps"):
    """For a quantised program. Each element's magnitude is its bound, whole numbers' too."""


class Close(msgspec.Struct, frozen=True, tag="close"):
    """Upstream's rule: below `eps`, absolutely or relative to the larger magnitude."""

    eps: float | None = None  # None is upstream's default for the cell's precision


Tolerance = Exact | ExactSum | Measured | Stated | Steps | Close

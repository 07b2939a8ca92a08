"""The types that a model was really held and computed in."""

import msgspec

from common.core.precision import Computed, Precision


class Arithmetic(msgspec.Struct, frozen=True):
    """The precision that a model was asked for, and what it got."""

    asked: str = "FP32"
    computed: Computed = "f32"
    compressed: int = 0  # how many constants the IR holds in f16
    gpu: bool = False

    @classmethod
    def foreseen(cls, precision: Precision) -> "Arithmetic":
        """For a model that never ran."""
        return cls(precision.name, precision.hint, 2 * precision.compressed)

    @property
    def narrowest(self) -> Computed:
        """The coarsest type that a float32 of the model was held in."""
        return "f16" if self.compressed and self.computed == "f32" else self.computed

"""An op, described once. Both tiers, explore and the benchmarks are derived from that."""

from common.describe.fields import Axes, Axis, Broadcast, Choice, OneOf, Tensor, require
from common.describe.op import Op

__all__ = ["Axes", "Axis", "Broadcast", "Choice", "OneOf", "Op", "Tensor", "require"]

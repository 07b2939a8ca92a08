"""An op, described once. Both tiers, explore and the benchmarks are derived from that."""

from common.core.rewrite import Rewrite
from common.describe.fields import Axes, Axis, Broadcast, Choice, OneOf, Tensor, require
from common.describe.op import Op
from common.describe.pattern import Pattern

__all__ = [
    "Axes", "Axis", "Broadcast", "Choice", "OneOf", "Op", "Pattern", "Rewrite", "Tensor", "require",
]  # fmt: skip

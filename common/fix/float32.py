"""Which constants of a right IR must stay float32, found by rounding some and leaving the rest."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from common.engines.ir import Constant
from common.model import forms, harm, naming, narrow
from common.model.checking import Checking
from common.model.conversion import F16_MAX, Conversion
from common.model.costs import Cost
from common.model.explain import NOTABLE_COST

SLIGHT_COST = 2e-3  # of an output's largest value; once some constants are kept, this is the aim
MASKS_FROM = 1e8  # a constant so large stands for infinity, as 65504 can too
MOST_ROUNDS = 4  # each on the call that f16 then hurts most
MOST_NAMED = 3
MOST_TRIALS = 60  # in one round


@dataclass(frozen=True)
class WeightChoice:
    conversion: Conversion
    kept: list[Constant]
    total: int  # of the constants that ovc would hold in f16
    harms: list[str]  # what f16 does to the first few that are kept, and where
    cost: float  # of ovc's rounding, as a share of an output's largest value
    cost_now: float


@dataclass(frozen=True)
class _Mix:
    """An IR with some constants in float32, and what the rest cost in f16."""

    conversion: Conversion
    kept: list[Constant]
    fails: bool
    cost: float
    worst_call: int


def choose(checking: Checking, right: Conversion, advance: Callable[[str], None]) -> WeightChoice:
    """A model that f16 costs little keeps only the constants that it would cut off at 65504."""
    mix = usual = _mixed(checking, right, [])
    if clamped := [constant for constant in right.rounded if _is_clamped(constant)]:
        mix = _mixed(checking, right, clamped)
    if mix.fails or (mix.cost > NOTABLE_COST and not checking.tolerances):
        mix = _without_harm(checking, right, mix, advance)
    read_by = [constant.layer for constant in mix.kept[:MOST_NAMED]]
    layers = naming.by_tensorflow(checking, right.plain, read_by) if read_by else {}
    harms = [f"at {layers[c.layer]}, {harm.describe(c, 0).change}" for c in mix.kept[:MOST_NAMED]]
    total = sum(constant.compressed for constant in right.compressed.constants)
    return WeightChoice(mix.conversion, mix.kept, total, harms, usual.cost, mix.cost)


def _without_harm(
    checking: Checking, right: Conversion, mix: _Mix, advance: Callable[[str], None]
) -> _Mix:
    for _ in range(MOST_ROUNDS):
        error_of = harm.error_of_rounding(checking, right, mix.worst_call)
        groups = harm.worst_groups(mix.conversion.rounded, error_of, harm.WORTH_NAMING, MOST_TRIALS)
        worst = [constant for group, _ in groups for constant in group]
        advance("constants")
        if not worst or not (mix.fails or _are_few([*mix.kept, *worst], right.rounded)):
            break
        mix = _mixed(checking, right, [*mix.kept, *worst])
        if not mix.fails and (mix.cost <= SLIGHT_COST or checking.tolerances):
            break
    return _mixed(checking, right, right.rounded) if mix.fails else mix


def _mixed(checking: Checking, right: Conversion, kept: list[Constant]) -> _Mix:
    conversion, form = right, forms.f16_weights(checking.request.cell)
    if kept:
        xml = checking.engines.folder() / "mixed.xml"
        conversion = replace(right, compressed=right.compressed.with_float32(kept, xml))
    execution = checking.execute(conversion.compressed, form.cell)
    failing = narrow.judge(checking, form, execution, conversion).failing
    floats = [each for each in narrow.costs_of(checking, execution).values() if each.floats]
    worst = max(floats, key=lambda each: each.relative, default=Cost(floats=True))
    return _Mix(conversion, kept, bool(failing), worst.relative, [*failing, worst.worst_call][0])


def _are_few(some: list[Constant], of: list[Constant]) -> bool:
    """If most constants share the harm, it is the price of f16, which the user has chosen."""
    sizes = [sum(constant.values.size for constant in each) for each in (some, of)]
    return len(some) == 1 or 2 * len(some) <= len(of) or 2 * sizes[0] <= sizes[1]


def _is_clamped(constant: Constant) -> bool:
    sizes = np.abs(constant.values)
    return bool(np.any((sizes > F16_MAX) & (sizes < MASKS_FROM)))

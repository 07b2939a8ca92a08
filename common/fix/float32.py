"""Which constants of a right IR must stay float32, found by rounding some and leaving the rest."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from common.engines.ir import Constant
from common.model import forms, harm, narrow
from common.model.checking import Checking
from common.model.conversion import F16_MAX, Conversion
from common.model.explain import NOTABLE_COST
from common.model.whole import Answer

SLIGHT_COST = 1e-3  # of an output's largest value; once some constants are kept, this is the aim
WORTH_KEEPING = 0.8  # below NOTABLE_COST, a constant must bring the cost down to this share
MASKS_FROM = 1e8  # a constant so large stands for infinity, as 65504 can too
MOST_TRIALS = 120


@dataclass(frozen=True)
class Settled:
    conversion: Conversion
    kept: list[Constant]
    cost: float  # of ovc's rounding, as a share of an output's largest value
    cost_now: float


def settle(checking: Checking, right: Conversion, advance: Callable[[str], None]) -> Settled:
    """A model that f16 costs little keeps only the constants that it would cut off at 65504."""
    kept = [constant for constant in right.rounded if _is_clamped(constant)]
    cost = _Weighed(checking, right).cost
    trial = (
        _Weighed(checking, _keeping(checking, right, kept)) if kept else _Weighed(checking, right)
    )
    if trial.answer.findings or (trial.cost > NOTABLE_COST and not checking.given):
        for more in _ever_more(checking, trial, advance):
            better = _Weighed(checking, _keeping(checking, right, [*kept, *more]))
            if not better.answer.findings:
                is_few = _size([*kept, *more]) <= _size(right.rounded) / 2 or len(more) == 1
                if is_few or trial.answer.findings:
                    kept, trial = [*kept, *more], better
                break
    return Settled(trial.conversion, kept, cost, trial.cost)


class _Weighed:
    def __init__(self, checking: Checking, conversion: Conversion) -> None:
        form = forms.f16_weights(checking.order.cell)
        execution = checking.execute(conversion.compressed, form.cell)
        self.conversion = conversion
        self.answer: Answer = narrow.judge(checking, form, execution, conversion)
        floats = [each for each in narrow.costs_of(checking, execution).values() if each.floats]
        worst = max(floats, key=lambda each: each.relative, default=None)
        self.cost = worst.relative if worst else 0.0
        self.call = (
            self.answer.failing[0] if self.answer.failing else worst.worst_call if worst else 0
        )


def _ever_more(
    checking: Checking, trial: _Weighed, advance: Callable[[str], None]
) -> Iterator[list[Constant]]:
    """Sets of constants to keep: the fewest that seem enough, then more, and at last all."""
    rounded = trial.conversion.rounded
    error_of = harm.error_of_rounding(checking, trial.conversion, trial.call)
    kept: list[Constant] = []
    left = error_of(rounded)
    for group, _ in harm.worst_groups(rounded, error_of, most_trials=MOST_TRIALS):
        advance("constants")
        after = error_of([each for each in rounded if each not in kept and each not in group])
        if kept and left <= NOTABLE_COST and after > WORTH_KEEPING * left:
            yield list(kept)
        kept, left = [*kept, *group], after
        if left <= SLIGHT_COST:
            yield list(kept)
    yield list(rounded)


def _keeping(checking: Checking, right: Conversion, kept: list[Constant]) -> Conversion:
    xml = checking.engines.folder() / "mixed.xml"
    return replace(right, compressed=right.compressed.with_float32(kept, xml))


def _is_clamped(constant: Constant) -> bool:
    sizes = np.abs(constant.values)
    return bool(np.any((sizes > F16_MAX) & (sizes < MASKS_FROM)))


def _size(constants: list[Constant]) -> int:
    return sum(constant.values.size for constant in constants)

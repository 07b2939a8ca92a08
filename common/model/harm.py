"""Which constants f16 hurts most, found by rounding some of them and leaving the rest."""

import heapq
import itertools
import math
import shutil
from collections.abc import Callable, Iterator

import numpy as np

from common.engines.ir import Constant
from common.model import conversion, costs
from common.model.checking import Checking
from common.model.conversion import F16_MAX, Conversion
from common.model.result import Harm

WORTH_NAMING = 0.1  # of the harm that the worst constant does


ErrorOf = Callable[[list[Constant]], float]


def worst_first(
    checking: Checking, fresh: Conversion, call: int
) -> Iterator[tuple[Constant, float]]:
    """Each with the error that it causes alone in that call."""
    error_of = error_of_rounding(checking, fresh, call)
    for [constant], error in worst_groups(fresh.rounded, error_of, WORTH_NAMING):
        yield constant, error


def worst_groups(
    constants: list[Constant], error_of: ErrorOf, share: float = 0, most_trials: float = math.inf
) -> Iterator[tuple[list[Constant], float]]:
    """The worst group is halved until one constant is left, or the trials are spent.

    It ends with the last that does more than this share of the harm that the first does.
    """
    order, least = itertools.count(), 0.0
    groups = [(-error_of(constants), next(order), constants)] if constants else []
    while groups and -groups[0][0] > least:
        error, trial, group = heapq.heappop(groups)
        if len(group) == 1 or trial >= most_trials:
            least = least or share * -error
            yield group, -error
            continue
        for half in (group[: len(group) // 2], group[len(group) // 2 :]):
            heapq.heappush(groups, (-error_of(half), next(order), half))


def error_of_rounding(checking: Checking, fresh: Conversion, call: int) -> ErrorOf:
    """In that call, as a share of an output's largest value."""
    cell = checking.float32.cell
    calls = range(0 if checking.model.stateful else call, call + 1)
    exact = checking.execute(fresh.plain, cell, calls)

    def error_of(group: list[Constant]) -> float:
        folder = checking.engines.folder()
        twin = fresh.twin(conversion.as_saved, folder / "twin.xml", group)
        run = checking.execute(twin, cell, calls)
        shutil.rmtree(folder)
        if exact.failure or run.failure:
            return 0.0
        spent = costs.between([(exact.outputs(len(calls) - 1), run.outputs(len(calls) - 1))])
        steady = (cost for name, cost in spent.items() if name not in checking.model.random)
        return min(max((cost.relative for cost in steady), default=0.0), 1e30)

    return error_of


def describe(constant: Constant, error: float) -> Harm:
    values = constant.values.astype(np.float64)
    held = conversion.as_saved(values).astype(np.float64)
    with np.errstate(all="ignore"):
        lost = np.nan_to_num(np.abs(held - values))
        # Where a value loses more than its last digits, that one tells most.
        beyond = (np.abs(values) > F16_MAX) | (lost > 2.0**-7 * np.abs(values))
    place = int(np.argmax(np.where(beyond, lost, 0) if beyond.any() else lost))
    # Without the sign, since the converter turns x - c into x + (-c).
    change = f"{abs(values[place]):.7g} becomes {abs(held[place]):.7g}"
    return Harm(constant.place[1], constant.layer, values.size, change, error)

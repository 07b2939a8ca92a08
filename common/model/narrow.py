"""The verdict on a form that holds its weights, or computes, in 16 bits.

Losing digits is the price of such a type, up to a limit. Losing a constant's size is a fault.
"""

from collections.abc import Callable
from dataclasses import replace

from common.core.arithmetic import Arithmetic
from common.core.tensors import Array
from common.core.verdict import Finding
from common.engines.execution import Execution
from common.model import conversion, costs, forms, whole
from common.model.checking import Checking
from common.model.conversion import Conversion
from common.model.costs import Cost, Costs
from common.model.weighing import SUSPICIOUS
from common.model.whole import Answer

MOST_DIFFERING = 0.1  # the share of an output's integers that the precision may change
CHANCE_CALLS = 2  # in this many calls, one near-tie may shift a whole list of boxes


def costs_of(checking: Checking, execution: Execution, against: Execution | None = None) -> Costs:
    """Against TensorFlow, unless another run is given."""
    calls = range(min(execution.calls_answered, len(checking.model.samples)))
    expected = against.outputs if against else checking.expected
    found = costs.between((expected(call), execution.outputs(call)) for call in calls)
    return {name: cost for name, cost in found.items() if name not in checking.model.random}


def judge(
    checking: Checking, form: forms.Form, execution: Execution, right: Conversion | None
) -> Answer:
    """`right` is a conversion that was rounded as this was, and whose plain IR is right."""
    used = execution.arithmetic
    if used is None or used.narrowest == "f32":
        return whole.judge(checking, form, execution)
    spent = costs_of(checking, execution)
    all_have_tolerances = checking.tolerances and all(
        n in checking.tolerances for n, c in spent.items() if c.floats
    )
    if all_have_tolerances:
        return whole.judge(checking, form, execution)
    tight = right and used.computed == "f32" and _by_twins(checking, form, execution, right, spent)
    answer = tight or whole.judge(checking, form, execution)
    if not answer.findings:
        _hold_to_limit(checking, answer, spent, knows_jumps=not tight)
    return answer


def _by_twins(
    checking: Checking, form: forms.Form, execution: Execution, right: Conversion, spent: Costs
) -> Answer | None:
    """Holds f16 weights to the plain IR with the same digits, within the bound of float32.

    TensorFlow's own constants cannot stand in, since the converter folds them before it rounds.
    """

    def twin(rounding: Callable[[Array], Array]) -> Execution:
        ir = right.twin(rounding, checking.engines.folder() / "twin.xml")
        return checking.execute(ir, checking.float32.cell)

    def held_to(centre: Execution | None) -> Answer:
        return whole.judge(checking, form, execution, Arithmetic(), centre)

    if (fewer_digits := twin(conversion.with_fewer_digits)).failure:
        return None
    if not (answer := held_to(fewer_digits)).findings:
        return answer
    if (as_saved := twin(conversion.as_saved)).failure:
        return None
    if (answer := held_to(as_saved)).findings:
        return answer
    # What is left between the twins is what f16's range takes from the constants.
    of_range, of_digits = (
        costs_of(checking, as_saved, fewer_digits),
        costs_of(checking, fewer_digits),
    )
    for name, cost in of_range.items():
        if (
            name not in checking.tolerances
            and cost.relative > of_digits[name].relative + SUSPICIOUS["f32"]
        ):
            fail(answer, name, spent[name], "f16 cannot hold some of its constants")
    return answer


def _hold_to_limit(checking: Checking, answer: Answer, spent: Costs, knows_jumps: bool) -> None:
    narrowest = answer.used.narrowest
    most = {name: SUSPICIOUS[narrowest] * cost.largest for name, cost in spent.items()}
    costly = [name for name, cost in spent.items() if cost.error > most[name]]
    costly = [name for name in costly if name not in checking.tolerances]
    if costly:  # unless it is a near-tie that flipped
        loose = answer if knows_jumps else whole.judge(checking, answer.form, answer.execution)
        costly = [name for name in costly if loose.tallies[name].steady_error > most[name]]
    calls = len(checking.model.samples)
    for name, cost in spent.items():
        often = len(cost.differing_calls) > min(CHANCE_CALLS, calls - 1)
        if name in costly or (often and cost.differing > max(1, MOST_DIFFERING * cost.elements)):
            fail(answer, name, cost, f"{narrowest} has too few digits for it")


def fail(answer: Answer, name: str, cost: Cost, why: str) -> None:
    message = f"off by {cost.error:.3g}, where its largest value is {cost.largest:.3g}"
    if cost.differing:
        message = f"{cost.differing} of {cost.elements} values differ"
    answer.findings.append(Finding("compare", "values", message, name.removesuffix(":0")))
    answer.failing = sorted({*answer.failing, cost.worst_call})
    answer.tallies[name] = replace(answer.tallies[name], right=False)
    answer.too_coarse = answer.too_coarse or why

"""The bound of a whole model that rounds to steps, and the sharper test of each op alone.

One value that rounds the other way moves many later ones by a step. So two right engines differ
by about as much as quantising costs, and the outputs alone show only a gross fault.
"""

import math
import shutil
from collections.abc import Callable
from dataclasses import replace

import msgspec

from common.core.errors import UsageError
from common.core.tensors import Arrays, dtype_name
from common.core.verdict import Finding
from common.engines.execution import Execution
from common.engines.ir import Ir
from common.judge.movement import UserTolerance
from common.model import costs, forms, narrow, pieces, whole
from common.model.checking import Checking
from common.model.costs import Cost, Spread
from common.model.forms import Form
from common.model.protocol import Subject
from common.model.quantised import asking
from common.model.quantised.protocol import Dither
from common.model.weighing import SUSPICIOUS
from common.model.whole import Answer

MARGIN = 2  # the bound, in units of the largest movement of any element in any call
LEAST = 0.01  # of an output's largest value: a few steps, for what no run happened to move
RUNS = 64  # dithered calls, at least
CHANCE = 0.05  # the share of an output's integers that may differ though no run moved them
MOST_APART = 4  # calls in which each op is tried alone
MOST_NAMED = 3


def measure(checking: Checking, ir: Ir, own: Execution) -> Spread:
    """`own` is that IR's run in floats."""
    calls = range(len(checking.model.samples))
    folders = [checking.engines.folder() for _ in range(math.ceil(RUNS / len(calls)))]
    cell = forms.in_floats(checking.request.cell)
    asking.ask(checking, Dither(asking.calls_of(checking, ir, cell), list(map(str, folders))))
    spread: Spread = {}
    for folder in folders:
        run = checking.in_real_numbers(Execution(folder))
        for name, cost in costs.between((own.outputs(n), run.outputs(n)) for n in calls).items():
            spread.setdefault(name, []).append(cost)
        shutil.rmtree(folder)
    return spread


def judge(
    checking: Checking,
    form: Form,
    execution: Execution,
    truth: Callable[[int], Arrays],
    spread: Spread,
) -> Answer:
    if execution.failure:
        return whole.judge(checking, form, execution)
    least = max(
        LEAST, SUSPICIOUS[execution.arithmetic.narrowest if execution.arithmetic else "f32"]
    )
    spent = narrow.costs_of(checking.held_to(truth, {}), execution)
    tolerances, excused = {}, []
    for name, cost in spent.items():
        runs = spread.get(name) or [Cost(cost.floats)]
        moved = max((run.error for run in runs if math.isfinite(run.error)), default=0.0)
        tolerances[name] = UserTolerance(0, MARGIN * moved + least * cost.largest)
        by_chance = 0 if cost.floats else max(1, CHANCE * cost.elements)
        if 0 < cost.differing <= MARGIN * max(run.differing for run in runs) + by_chance:
            excused.append(name)

    def expected(call: int) -> Arrays:
        """An integer, or a size, that rounding may change is taken as OpenVINO has it."""
        wanted, actual = truth(call), execution.outputs(call)
        return wanted | {
            name: actual[name]
            for name in excused
            if dtype_name(actual[name]) == dtype_name(wanted[name])
            and (actual[name].shape != wanted[name].shape) == spent[name].floats
        }

    answer = whole.judge(checking.held_to(expected, tolerances), form, execution)
    return replace(answer, spread=spread)


def judge_conversion(checking: Checking, form: Form, execution: Execution, ir: Ir) -> Answer:
    """Of a model that is quantised itself, computed in floats."""
    if execution.failure:
        return whole.judge(checking, form, execution)
    answer = judge(checking, form, execution, checking.expected, measure(checking, ir, execution))
    model, calls = checking.model, len(checking.model.samples)
    if model.outline is None:
        return answer
    nodes = tuple(node.name for node in model.outline.nodes if not node.random)
    for call in dict.fromkeys(
        [*answer.failing[:1], *range(0, calls, math.ceil(calls / MOST_APART))]
    ):
        subject = Subject(model.outline.folder, model.samples[call], nodes, apart=True)
        try:
            failure = pieces.failure_of(
                checking.engines, subject, form.cell, False, True, checking.repair
            )
        except pieces.UncutError as error:
            raise UsageError(
                f"TFLite fails when it runs the file's ops one by one: {error}. Convert it again."
            ) from None
        if failure:
            alone = [_alone(found) for found in failure.outcome.verdict.findings[:MOST_NAMED]]
            return replace(answer, findings=answer.findings + alone, failing=[call], apart=True)
    return answer


def _alone(found: Finding) -> Finding:
    said = f"from TFLite's own operands, {found}"
    return msgspec.structs.replace(found, message=said, output=None)

"""A check under way, and the steps that every kind of model shares."""

from dataclasses import dataclass, field

from common.core.verdict import Finding
from common.engines.execution import Execution
from common.engines.ir import Ir
from common.model import evidence, ir_steps, narrow
from common.model.checking import Checking
from common.model.forms import Form
from common.model.preparation import Preparation
from common.model.quantised import spread
from common.model.result import Result
from common.model.whole import Answer


@dataclass
class Judged:
    """A result, with what the search for its cause goes on from."""

    checking: Checking
    result: Result
    answers: list[Answer] = field(default_factory=list)  # up to the first form that fails
    fresh_answer: Answer | None = None  # beside the user's IR, that of a new float32 conversion
    explained: bool = False  # it fails for a cause that is already named, so no op is searched for


def judge_form(checking: Checking, form: Form) -> Answer:
    fresh = checking.fresh
    if isinstance(fresh, Finding):
        return narrow.judge(checking, form, Execution(checking.engines.folder(), fresh), None)
    ir = fresh.compressed if form.cell.precision.compressed else fresh.plain
    execution = checking.execute(ir, form.cell)
    if checking.model.in_steps:
        return spread.judge_conversion(checking, form, execution, fresh.plain)
    return narrow.judge(checking, form, execution, fresh)  # which leaves float32 to whole.judge


def name_steps(judged: Judged, theirs: Ir, fresh: Ir, findings: list[Finding]) -> None:
    """A step that the user has not stated never passes. A swap alone is as likely a fault."""
    model, request, result = judged.checking.model, judged.checking.request, judged.result
    stated = request.preparation if model.raw else Preparation()
    if not (findings or stated.does_anything):
        return
    for name, found in ir_steps.built_in(theirs, fresh, model).items():
        said = f"The IR has preprocessing built in. In {name} it {', then '.join(found.steps())}."
        if findings and not ir_steps.are_alike(found, stated):
            said += (
                " If that is what the model needs, check the IR on raw data with: "
                f"--raw {' '.join(found.flags())}"
            )
        unstated = found.shifts and not stated.does_anything
        doubt = unstated and {finding.check for finding in findings} == {"values"}
        (result.reasons if doubt else result.notes).append(said)


def note_doubts(judged: Judged) -> None:
    """By the sharpest of the answers, which is the first."""
    checking, sharpest = judged.checking, judged.answers[0]
    costs = narrow.costs_of(checking, sharpest.execution)
    judged.result.reasons += evidence.doubts(checking, sharpest, costs)

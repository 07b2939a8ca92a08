"""The verdict on a model: TensorFlow's answers first, and then each form in which it ships."""

import re
from dataclasses import dataclass, field

from common.core.errors import MachineError, UsageError
from common.core.verdict import Finding
from common.engines.execution import Execution
from common.engines.ir import Ir
from common.engines.runner import NO_TOKENIZERS
from common.engines.worker import StageFailedError
from common.model import evidence, forms, ir_steps, lost_ports, narrow, summary, weighing
from common.model.checking import Checking
from common.model.conversion import Conversion, Likeness
from common.model.engines import Engines
from common.model.forms import Form
from common.model.preparation import Preparation
from common.model.protocol import Load, Model, Subject
from common.model.request import CheckRequest
from common.model.result import Result
from common.model.whole import Answer

MOST_NAMED = 6


@dataclass
class Judged:
    """A result, with what the search for its cause goes on from."""

    checking: Checking
    result: Result
    answers: list[Answer] = field(default_factory=list)  # up to the first form that fails
    fresh: Answer | None = None  # beside the user's IR, that of a fresh float32 conversion


def check(engines: Engines, request: CheckRequest) -> Judged:
    return judge(begin(engines, request))


def begin(engines: Engines, request: CheckRequest) -> Checking:
    """Has TensorFlow load the model and answer its calls."""
    openvino, cell = engines.pipeline.openvino, request.cell
    openvino.warm_up(cell)
    openvino.machine(cell)  # a device that cannot work is refused first
    model = _load(engines, request)
    if openvino.lacks_tokenizers(model.strings, cell):
        raise MachineError(f"The model works on text, and {NO_TOKENIZERS}. Install it.")
    if model.outline:  # TensorFlow measures while OpenVINO converts
        runs = weighing.run_counts(len(model.outline.nodes))[0]
        engines.disturb_meanwhile(Subject(model.outline.folder, model.samples[0]), runs)
    return Checking(engines, request, model)


def judge(checking: Checking) -> Judged:
    request = checking.request
    environment = checking.engines.pipeline.machine(request.cell).environment
    judged = Judged(checking, summary.begin(checking, environment))
    if request.unread:
        judged.result.notes.append(_about_unread(request.unread))
    wanted = forms.to_check(request, environment)
    (_check_users_ir if request.ir else _check_conversion)(judged, wanted)
    summary.conclude(checking, judged.result, wanted, judged.answers)
    return judged


def _check_conversion(judged: Judged, wanted: list[Form]) -> None:
    checking, result = judged.checking, judged.result
    for form in wanted:
        judged.answers.append(judge_form(checking, form))
        if judged.answers[-1].findings:
            break
    else:
        _note_doubts(judged)
    if isinstance(fresh := checking.fresh, Conversion):
        halved = any(answer.form.cell.precision.compressed for answer in judged.answers)
        result.kept_irs = [str(ir.xml) for ir in [fresh.compressed] * halved + [fresh.plain]]
        result.notes += lost_ports.notes(checking.model, fresh.plain)


def judge_form(checking: Checking, form: Form) -> Answer:
    fresh = checking.fresh
    if isinstance(fresh, Finding):
        return narrow.judge(checking, form, Execution(checking.engines.folder(), fresh), None)
    ir = fresh.compressed if form.cell.precision.compressed else fresh.plain
    return narrow.judge(checking, form, checking.execute(ir, form.cell), fresh)


def _check_users_ir(judged: Judged, wanted: list[Form]) -> None:
    """A fresh conversion shows which of the IR's roundings and quantisers are the model's own."""
    checking, result = judged.checking, judged.result
    assert checking.request.ir is not None
    theirs = Ir(checking.request.ir)
    first = checking.execute(theirs, wanted[0].cell)  # which refuses the IR of another model
    judged.fresh = judge_form(checking, forms.float32(checking.request.cell))
    fresh = checking.fresh if isinstance(checking.fresh, Conversion) else None
    likeness = Likeness.of(theirs, fresh) if fresh else Likeness([], False)
    rounds_more = checking.model.raw and checking.request.preparation.shifts
    twin = fresh if likeness.rounded_alike and not (judged.fresh.findings or rounds_more) else None
    for form in wanted:
        execution = first if form is wanted[0] else checking.execute(theirs, form.cell)
        judged.answers.append(answer := narrow.judge(checking, form, execution, twin))
        if answer.findings:
            break
    if altered := ", ".join(dict.fromkeys(constant.layer for constant in likeness.altered[:5])):
        result.notes.append(f"The IR's weights are not the model's, at {altered}.")
    result.notes += lost_ports.notes(checking.model, theirs)
    if fresh:
        _name_steps(judged, theirs, fresh.plain)
    quantised = theirs.quantisers > (fresh.plain.quantisers if fresh else 0)
    if not answer.findings:
        _note_doubts(judged)
        if altered and not checking.tolerances and not quantised:
            result.reasons.append(
                "Some of the IR's weights differ from the model's, though these inputs do not show "
                "it. Convert the model again, or give data that reaches them."
            )
        if first.arithmetic and first.arithmetic.compressed and not (twin or checking.tolerances):
            result.notes.append(
                "Its f16 weights are not those of a right, fresh conversion, so it was held to the "
                "wider bound of f16. A fault smaller than the error above could hide in that."
            )
    elif quantised and not checking.tolerances and {f.check for f in answer.findings} == {"values"}:
        result.reasons += ["The IR is quantised, so say with --rtol and --atol what error is fine."]


def _name_steps(judged: Judged, theirs: Ir, fresh: Ir) -> None:
    """A step that the user has not stated never passes. A swap alone is as likely a fault."""
    model, request, result = judged.checking.model, judged.checking.request, judged.result
    findings = judged.answers[-1].findings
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


def _about_unread(names: list[str]) -> str:
    more = f" and {len(names) - MOST_NAMED} more" * (len(names) > MOST_NAMED)
    return f"Not read as samples: {', '.join(names[:MOST_NAMED])}{more}."


def _note_doubts(judged: Judged) -> None:
    """By the sharpest of the answers, which is the first."""
    checking, sharpest = judged.checking, judged.answers[0]
    costs = narrow.costs_of(checking, sharpest.execution)
    judged.result.reasons += evidence.doubts(checking, sharpest, costs)


def _load(engines: Engines, request: CheckRequest) -> Model:
    load = Load(
        request.source,
        str(engines.folder()),
        request.signature,
        list(map(str, request.data)),
        request.shapes,
        request.seed,
        request.trust,
        whole_object=request.cell.frontend.loads_tensorflow,
        inputs=request.inputs,
        outputs=request.outputs,
        image_size=request.image_size,
        preparation=request.preparation,
        raw=request.raw,
        ir_inputs=Ir(request.ir).graph.inputs if request.ir else [],
    )
    try:
        return engines.ask(load)
    except StageFailedError as failure:
        found = failure.finding
        if re.search("N(D?HWC|CD?HW)", found.message) and not engines.onednn:
            engines.allow_onednn()
            return _load(engines, request)
        if found.check == "error" and not found.message.split()[0].endswith("Error:"):
            raise UsageError(found.message) from None
        raise UsageError(
            f"TensorFlow cannot load and run {request.source.path}: {found.message[:400]}. "
            "Check that it runs in TensorFlow, and save it again."
        ) from None

"""The verdict on a model: TensorFlow's answers first, and then each form in which it ships."""

import re
from pathlib import Path

from common.core.errors import MachineError, UsageError
from common.core.program import Program
from common.core.verdict import Finding
from common.engines.ir import Ir
from common.engines.runner import NO_TOKENIZERS
from common.engines.worker import StageFailedError
from common.model import (
    culprit_list,
    forms,
    lost_ports,
    narrow,
    summary,
    weighing,
)
from common.model.checking import Checking
from common.model.conversion import Conversion, Likeness
from common.model.engines import TENSORFLOW_SECONDS, Engines
from common.model.forms import Form
from common.model.judged import Judged, judge_form, name_steps, note_doubts
from common.model.protocol import Load, Model, SaveEachOp, Subject
from common.model.quantised import verdict as quantised
from common.model.request import CheckRequest

MOST_NAMED = 6


def check(engines: Engines, request: CheckRequest) -> Judged:
    return judge(begin(engines, request))


def begin(engines: Engines, request: CheckRequest) -> Checking:
    """Has TensorFlow, or TFLite, load the model and answer its calls."""
    openvino, cell = engines.pipeline.openvino, request.cell
    engines.start_for(request.source)
    openvino.warm_up(cell)
    openvino.machine(cell)  # a device that cannot work is refused first
    model = _load(engines, request)
    if openvino.lacks_tokenizers(model.strings, cell):
        raise MachineError(f"The model works on text, and {NO_TOKENIZERS}. Install it.")
    if model.outline and not model.in_steps:  # TensorFlow measures while OpenVINO converts
        runs = weighing.run_counts(len(model.outline.nodes))[0]
        engines.disturb_meanwhile(Subject(model.outline.folder, model.samples[0]), runs)
    return Checking(engines, request, model)


def judge(checking: Checking) -> Judged:
    """Runs each form on OpenVINO, up to the first that fails, and fills in the result."""
    request = checking.request
    environment = checking.engines.pipeline.machine(request.cell).environment
    judged = Judged(checking, summary.begin(checking, environment))
    if request.unread:
        judged.result.notes.append(_about_unread(request.unread))
    if checking.is_quantised:
        quantised.judge(judged)
    else:
        if request.agreement is not None:
            raise UsageError(
                "--agreement limits what quantising costs, and nothing here is quantised. Drop it."
            )
        wanted = forms.to_check(request, environment)
        (_check_users_ir if request.ir else _check_conversion)(judged, wanted)
        summary.conclude(checking, judged.result, wanted, judged.answers)
    if request.source.is_tflite and not request.ir and isinstance(checking.fresh, Finding):
        judged.result.untranslated = _untranslated(checking)
    return judged


def _check_conversion(judged: Judged, wanted: list[Form]) -> None:
    checking, result = judged.checking, judged.result
    for form in wanted:
        judged.answers.append(judge_form(checking, form))
        if judged.answers[-1].findings:
            break
    else:
        note_doubts(judged)
    if isinstance(fresh := checking.fresh, Conversion):
        halved = any(answer.form.cell.precision.compressed for answer in judged.answers)
        result.kept_irs = [str(ir.xml) for ir in [fresh.compressed] * halved + [fresh.plain]]
        result.notes += lost_ports.notes(checking.model, fresh.plain)


def _check_users_ir(judged: Judged, wanted: list[Form]) -> None:
    """A fresh conversion shows which of the IR's roundings are the model's own."""
    checking, result = judged.checking, judged.result
    assert checking.request.ir is not None
    theirs = Ir(checking.request.ir)
    first = checking.execute(theirs, wanted[0].cell)  # which refuses the IR of another model
    judged.fresh_answer = judge_form(checking, checking.float32)
    fresh = checking.fresh if isinstance(checking.fresh, Conversion) else None
    likeness = Likeness.of(theirs, fresh) if fresh else Likeness([], False)
    rounds_more = checking.model.raw and checking.request.preparation.shifts
    is_twin = likeness.rounded_alike and not (judged.fresh_answer.findings or rounds_more)
    twin = fresh if is_twin else None
    for form in wanted:
        execution = first if form is wanted[0] else checking.execute(theirs, form.cell)
        judged.answers.append(answer := narrow.judge(checking, form, execution, twin))
        if answer.findings:
            break
    if altered := ", ".join(dict.fromkeys(constant.layer for constant in likeness.altered[:5])):
        result.notes.append(f"The IR's weights are not the model's, at {altered}.")
    result.notes += lost_ports.notes(checking.model, theirs)
    if fresh:
        name_steps(judged, theirs, fresh.plain, answer.findings)
    if not answer.findings:
        note_doubts(judged)
        if altered and not checking.tolerances:
            result.reasons.append(
                "Some of the IR's weights differ from the model's, though these inputs do not show "
                "it. Convert the model again, or give data that reaches them."
            )
        if first.arithmetic and first.arithmetic.compressed and not (twin or checking.tolerances):
            result.notes.append(
                "Its f16 weights are not those of a right, fresh conversion, so it was held to the "
                "wider bound of f16. A fault smaller than the error above could hide in that."
            )


def _untranslated(checking: Checking) -> list[str]:
    """The TFLite frontend stops at the first op that it lacks, so it is given each by itself."""
    engines, messages = checking.engines, []
    for path in engines.ask(SaveEachOp(checking.model.convertible, str(engines.folder()))):
        program = Program(name="op", path=path, inputs=[], outputs=[])
        try:
            engines.pipeline.openvino.convert(
                program, checking.request.cell, Path(path).parent, engines.timeout
            )
        except StageFailedError as failure:
            messages.append(failure.finding.message)
    return culprit_list.untranslated(messages)


def _about_unread(names: list[str]) -> str:
    more = f" and {len(names) - MOST_NAMED} more" * (len(names) > MOST_NAMED)
    return f"Not read as samples: {', '.join(names[:MOST_NAMED])}{more}."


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
        return engines.ask(
            load, engines.timeout if request.source.is_tflite else TENSORFLOW_SECONDS
        )
    except StageFailedError as failure:
        found = failure.finding
        if re.search("N(D?HWC|CD?HW)", found.message) and not engines.onednn:
            engines.allow_onednn()
            return _load(engines, request)
        if found.check == "error" and not found.message.split()[0].endswith("Error:"):
            raise UsageError(found.message) from None
        engine = "TFLite" if request.source.is_tflite else "TensorFlow"
        raise UsageError(
            f"{engine} cannot load and run {request.source.path}: {found.message[:400]}. "
            f"Check that it runs in {engine}, and save it again."
        ) from None

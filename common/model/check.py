"""The steps of `layercheck model`: load, judge the whole, and then look for the cause."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from common.core.cell import Cell
from common.core.environment import Environment
from common.core.errors import UsageError
from common.core.precision import FP16, FP32, PRECISIONS
from common.core.tensors import Shape
from common.engines.worker import StageFailedError
from common.judge.movement import Given
from common.model import blame, hazards, whole
from common.model.engines import Engines
from common.model.protocol import Load, Model
from common.model.result import Result
from common.model.source import ModelFile
from common.reports.terminal import Progress


@dataclass(frozen=True)
class Order:
    source: ModelFile
    cell: Cell
    out: Path  # where the culprits' folders go
    data: list[Path]
    ir: Path | None
    shapes: dict[str, Shape]
    signature: str | None
    given: Given | None
    trust: bool
    seed: int


def check(engines: Engines, request: Order) -> Result:
    cell = request.cell
    with Progress(cell.name, "TensorFlow loads and runs the model"):
        environment = engines.pipeline.machine(cell).environment
        model = _load(engines, request)
    result = Result(
        status="passed",
        model=request.source.path,
        kind=request.source.kind,
        signature=model.signature if request.source.kind == "SavedModel" else None,
        ir=str(request.ir) if request.ir else None,
        cell=cell.name,
        environment=environment,
        inputs=list(map(str, model.fed)),
        samples=list(map(str, request.data)),
        seed=request.seed,
        notes=_about(model, request, engines.onednn) + _about_default(environment),
    )
    with Progress(cell.name, "OpenVINO converts and runs the model"):
        question = whole.Question(model, cell, request.ir, bool(request.shapes), request.given)
        answer = whole.ask(engines, question)
        if answer.findings and answer.findings[0].stage == "build":
            raise UsageError(answer.findings[0].message)
        sharpest = _at_fp32(engines, answer) or answer
    result.outputs = [
        msgspec.structs.replace(output, fp32_relative_error=twin.relative_error)
        if sharpest is not answer and (twin := sharpest.outputs.get(name))
        else output
        for name, output in answer.outputs.items()
    ]
    wrong = sharpest if sharpest.findings else answer
    if answer.quantised and not request.given and _only_values_differ(answer):
        result.status = "inconclusive"
        result.reasons = ["The IR is quantised, so say with --rtol and --atol what error is fine."]
    elif wrong.findings:
        result.status, result.findings = "failed", answer.findings or wrong.findings
        if not answer.findings:
            result.notes.append(f"The error of {cell.precision} hides a fault, which f32 shows.")
        with Progress(f"{cell.name}, pieces tried", "looking for the cause") as progress:
            _explain(engines, wrong, request, result, progress)
    else:
        result.reasons = _doubts(answer, sharpest)
        result.status = "inconclusive" if result.reasons else "passed"
        if model.outline and not result.reasons:
            with Progress(cell.name, "trying other data on the ops that have known failures"):
                result.hazards = hazards.find(engines, model, cell)
        if zero := sorted(answer.zero - answer.drawn):
            result.notes.append(f"{', '.join(zero)} held nothing but zero or NaN on these inputs.")
    return result


def _load(engines: Engines, request: Order) -> Model:
    load = Load(
        request.source,
        str(engines.folder()),
        request.signature,
        list(map(str, request.data)),
        request.shapes,
        request.seed,
        request.trust,
        whole_object=request.cell.frontend.loads_tensorflow,
    )
    try:
        model: Model = engines.ask(load)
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
    return model


def _about(model: Model, request: Order, onednn: bool) -> list[str]:
    notes = []
    if onednn:
        notes.append("TensorFlow ran this channels-first model with oneDNN, as OpenVINO does.")
    others = [name for name in model.other_signatures if name != "serve"]  # Keras saves a twin
    if others and request.signature is None:
        notes.append(f"--signature checks the model's other signatures: {', '.join(others)}.")
    if model.outline is None:
        notes.append(
            "The model's state could not be turned into constants, so it cannot be measured or "
            "cut. Without --rtol or --atol, it is held to 1e-4 of each output's largest value, "
            "5e-2 with f16, or 1e-1 with bf16."
        )
    return notes


def _about_default(environment: Environment) -> list[str]:
    default, checked = environment.default_precision, environment.precision_used
    if default in (None, checked):
        return []
    cell = next(name for name, each in PRECISIONS.items() if each.hint == default)
    return [
        f"This was checked in {checked}, but with no hint this device computes in {default}. "
        f"Check that with --precision {cell}, or deploy with INFERENCE_PRECISION_HINT={checked}."
    ]


def _at_fp32(engines: Engines, answer: whole.Answer) -> whole.Answer | None:
    """Where only the weights are f16, or the CPU took bf16, f32 tells a cost from a fault."""
    question, used = answer.question, answer.used
    if question.ir or question.given or used.narrowest == "f32" or used.computed == "f16":
        return None
    return whole.ask(engines, replace(question, cell=replace(question.cell, precision=FP32)))


def _only_values_differ(answer: whole.Answer) -> bool:
    return {found.check for found in answer.findings} == {"values"}


def _doubts(answer: whole.Answer, sharpest: whole.Answer) -> list[str]:
    doubts = []
    if answer.drawn:
        doubts.append(
            f"{', '.join(sorted(answer.drawn))} cannot be compared: the model draws random "
            "numbers. Export it for inference, with training=False."
        )
    elif not sharpest.responds:
        doubts.append(
            "The outputs ignore the inputs, so agreement says little. A network with untrained "
            "weights often does. Check the trained model, on real data."
        )
    elif not answer.checked:
        doubts.append("An answer of all zeros would pass too, so agreement says little.")
    if vague := sorted(answer.outputs.keys() - answer.checked - answer.zero):
        given = answer.question.given
        why = "Give a smaller --rtol or --atol." if given else "Rounding swamps it on these inputs."
        doubts.append(f"The bound on {', '.join(vague)} would accept zeros. {why}")
    return doubts


def _explain(
    engines: Engines, answer: whole.Answer, request: Order, result: Result, progress: Progress
) -> None:
    if len(request.data) > 1:
        first = request.data[answer.failing[0]].name
        counted = f"{len(answer.failing)} of {len(request.data)} samples differ, first {first}."
        stopped = answer.findings[0].stage
        result.notes += {"compare": [counted], "infer": [f"It stopped at {first}."]}.get(
            stopped, []
        )
    if request.ir:
        precision = FP16 if answer.used.compressed else request.cell.precision
        cell = replace(request.cell, precision=precision)
        answer = whole.ask(engines, replace(answer.question, cell=cell, ir=None, given=None))
        if not answer.findings:
            result.notes.append(
                "A fresh conversion of the model is right. So the IR was made from other weights, "
                "by another release or with other options, or was changed afterwards."
            )
            return
        result.notes.append("A fresh conversion is wrong too, and the culprits are its own.")
    if answer.question.model.outline:
        found = blame.find(engines, answer, request.out, bool(request.data), progress.advance)
        result.culprits = found.culprits
        result.notes += _about_search(found, answer)
    messages = [f.message for c in result.culprits for f in c.findings]
    result.untranslated = blame.untranslated([f.message for f in answer.findings] + messages)


def _about_search(found: blame.Blame, answer: whole.Answer) -> list[str]:
    notes = []
    if found.harmless:
        places = (f"{' + '.join(c.ops)} at {c.nodes[-1]}" for c in found.harmless if c.nodes)
        notes.append(f"Also off, though too little to show in the outputs: {'; '.join(places)}.")
    if not found.complete:
        notes.append("The search stopped at its limit, so there may be more culprits.")
    if not found.culprits and answer.question.given and _only_values_differ(answer):
        notes.append("No op is to blame: --rtol and --atol ask for more than rounding allows.")
    elif any(finding.check == "missing" for finding in answer.findings):
        notes.append("OpenVINO drops a SavedModel's output that is a constant. Keep it outside.")
    elif not found.culprits:
        notes.append(
            "The model is right once it is frozen into one graph. So the fault lies in how "
            "OpenVINO reads its variables, functions, assertions or signature."
        )
    return notes

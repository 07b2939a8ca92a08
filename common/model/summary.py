"""From the answers of a check to its Result."""

import math

from common.core.environment import Environment
from common.core.precision import PRECISIONS
from common.core.tensors import dtype_name
from common.model import narrow
from common.model.checking import Checking
from common.model.costs import Cost, Costs
from common.model.forms import Form
from common.model.result import FormVerdict, Output, Result
from common.model.source import TFLITE_FILE
from common.model.whole import Answer, Tally


def begin(checking: Checking, environment: Environment) -> Result:
    request, model = checking.request, checking.model
    return Result(
        status="passed",
        model=request.source.path,
        kind=request.source.kind,
        signature=model.signature if request.source.kind in ("SavedModel", TFLITE_FILE) else None,
        ir=str(request.ir) if request.ir else None,
        cell=request.cell.name,
        environment=environment,
        inputs=list(map(str, model.fed)),
        samples=list(map(str, request.data)),
        seed=request.seed,
        search="skipped",
        calls=model.calls,
        part=[*request.inputs, "->", *request.outputs] if request.inputs or request.outputs else [],
        notes=_about_model(checking) + _about_default(environment) * request.precision_named,
    )


def conclude(checking: Checking, result: Result, wanted: list[Form], answers: list[Answer]) -> None:
    last = answers[-1]
    if last.findings and checking.is_quantised:
        result.reasons.clear()  # a kernel that strays is wrong, however thin the other evidence
    if result.reasons:
        result.status = "inconclusive"
    elif last.findings:
        result.status, result.findings = "failed", last.findings
        result.notes += _about_failing_calls(checking, last)
    for answer in answers:
        status = "passed" if not answer.findings else result.status
        computed = answer.used.computed if answer.execution.arithmetic else None
        form = answer.form
        result.forms.append(FormVerdict(form.name, form.title, status, computed, answer.too_coarse))
    result.forms += [
        FormVerdict(form.name, form.title, "skipped") for form in wanted[len(answers) :]
    ]
    result.outputs = _outputs(checking, answers)


def _outputs(checking: Checking, answers: list[Answer]) -> list[Output]:
    """The main figures are those of the precision that was asked for, or else of float32."""
    ran = [answer for answer in answers if answer.tallies]
    if not ran:
        return []
    main = ran[-1] if checking.request.precision_named else ran[0]
    spent: dict[str, Costs] = {a.form.name: narrow.costs_of(checking, a.execution) for a in ran}
    first, outputs = checking.expected(0), []
    for name, tally in main.tallies.items():
        costs = {form: each[name] for form, each in spent.items() if name in each}
        cost = costs.get(main.form.name) or Cost(floats=False)
        # Where f16 weights were held to their twin, the tally does not have their cost.
        error = finite(cost.error) if main.used.compressed or checking.is_quantised else tally.error
        beside = ran[0].tallies.get(name, Tally()).error if main is not ran[0] else None
        outputs.append(
            Output(
                name=name,
                type=f"{dtype_name(first[name])}{list(first[name].shape)}",
                right=all(answer.tallies.get(name, Tally()).right for answer in ran),
                error=error if cost.floats else None,
                relative_error=error / (cost.largest or 1) if cost.floats else None,
                bound_used=tally.share if cost.floats and not checking.ir_is_quantised else None,
                flipped=max(tally.flipped, cost.differing * tally.right),
                near_ties=tally.near_ties,
                fp32_relative_error=beside / (cost.largest or 1)
                if cost.floats and beside is not None
                else None,
                values=cost.elements,
                errors={form: finite(each.relative) for form, each in costs.items()},
                agreement={f: c.agreement for f, c in costs.items() if c.agreement is not None},
            )
        )
    return outputs


def finite(error: float) -> float:
    """JSON has no infinity."""
    return error if math.isfinite(error) else 1e30


def _about_failing_calls(checking: Checking, answer: Answer) -> list[str]:
    calls, stage = checking.model.calls, answer.findings[0].stage
    if len(calls) == 1 or answer.too_coarse or stage not in ("compare", "infer"):
        return []
    first = calls[answer.failing[0]]
    where = f"call {answer.failing[0] + 1} ({first.sample or 'generated'}, {first.shapes})"
    if stage == "infer":
        return [f"It stopped at {where}."]
    return [f"{len(answer.failing)} of {len(calls)} calls differ, first {where}."]


def _about_model(checking: Checking) -> list[str]:
    model, notes = checking.model, []
    if checking.engines.onednn:
        notes.append("TensorFlow ran this channels-first model with oneDNN, as OpenVINO does.")
    others = [name for name in model.other_signatures if name != "serve"]  # Keras saves a twin
    if others and checking.request.signature is None:
        notes.append(f"--signature checks the model's other signatures: {', '.join(others)}.")
    if model.stateful:
        notes.append("The model writes state, which both engines were left to carry between calls.")
    if model.outline is None and model.in_steps:
        notes.append(
            "The model's state could not be passed in, so its ops were not tried one by one."
        )
    elif model.outline is None:
        notes.append(
            "The model's state could not be turned into constants, so it cannot be measured or "
            "cut. Without --rtol or --atol, it is held to 1e-4 of each output's largest value, "
            "5e-2 when it computes in f16, or 1e-1 in bf16."
        )
    return notes + model.notes


def _about_default(environment: Environment) -> list[str]:
    default, checked = environment.default_precision, environment.precision_used
    if default in (None, checked):
        return []
    cell = next(name for name, each in PRECISIONS.items() if each.hint == default)
    return [
        f"This was checked in {checked}, but with no hint this device computes in {default}. "
        f"Check that with --precision {cell}, or deploy with INFERENCE_PRECISION_HINT={checked}."
    ]

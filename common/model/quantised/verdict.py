"""The verdict on a quantised .tflite, or on a quantised IR beside its float model."""

from dataclasses import replace

from common.core.arithmetic import Arithmetic
from common.core.verdict import Finding
from common.engines.execution import Execution
from common.engines.ir import Ir
from common.engines.worker import StageFailedError
from common.model import forms, lost_ports, narrow, plan, sentences, summary, whole
from common.model.checking import Checking
from common.model.conversion import Conversion
from common.model.costs import Spread
from common.model.forms import Form
from common.model.judged import Judged, judge_form, note_doubts
from common.model.quantised import kernels, price_verdict, spread
from common.model.quantised.price import Pricing
from common.model.request import Tolerances
from common.model.result import Quantisation
from common.model.whole import Answer

MOST_NAMED = 3

ASTRAY = "OpenVINO does not compute what the quantised model says"
WITH_VNNI = (
    "These kernels had VNNI. On a processor without it, sums of int8 products can saturate, which "
    "--isa avx2 checks."
)
IN_BODIES = "The int8 layers in its loops and branches were not checked one by one."


def judge(judged: Judged) -> None:
    checking, result = judged.checking, judged.result
    wanted = forms.on_int8_kernels(checking.request, result.environment)
    floats = [] if checking.ir_is_quantised else [checking.float32]
    check = _KernelsCheck(judged)
    try:
        runs = check.answer(wanted)
        summary.conclude(checking, result, [*floats, *wanted], judged.answers)
        judged.explained = bool(judged.answers[-1].too_coarse)
        if check.pricing and check.pricing.applies and result.quantisation:
            price_verdict.add(judged, check.pricing, runs)
    except StageFailedError as failure:  # OpenVINO runs the IR, but not once it is opened up
        if judged.answers and not result.forms:
            summary.conclude(checking, result, [*floats, *wanted], judged.answers)
        if result.status != "failed":
            result.status = "inconclusive"
            result.reasons.append(f"OpenVINO fails on the IR's layers, taken apart: {failure}.")
        judged.answers = judged.answers or [Answer(wanted[0], Execution(checking.engines.folder()))]
    plan.complete(result)


class _KernelsCheck:
    """Whether OpenVINO computes what the quantised model says."""

    def __init__(self, judged: Judged) -> None:
        self._judged, self._checking, self._result = judged, judged.checking, judged.result
        self._spread: Spread | None = None
        self.pricing: Pricing | None = None

    def answer(self, wanted: list[Form]) -> list[Execution]:
        """Returns the runs to price. A kernel's fault is no part of the price."""
        checking, answers = self._checking, self._judged.answers
        if (found := self._in_floats(wanted[0])) is None:
            return []
        ir, own = found
        runs = []
        for form in wanted:
            runs.append(execution := checking.execute(ir, form.cell))
            answers.append(answer := self._on_kernels(form, execution, own))
            if form is wanted[0] and not execution.failure:
                answers[-1] = answer = self._with_strays(answer, ir, own)
            if answer.findings:
                return [own]
        self._result.notes += [WITH_VNNI] * (
            self._spread is not None and self._result.environment.vnni
        )
        self._result.notes += [IN_BODIES] * any(ir.rounding_graphs[1:])
        return runs

    def _in_floats(self, first: Form) -> tuple[Ir, Execution] | None:
        """The IR, and its run in floats. None if the check ends before the kernels are reached."""
        checking, judged, result = self._checking, self._judged, self._result
        if checking.request.ir is None:
            judged.answers.append(answer := judge_form(checking, checking.float32))
            if not isinstance(fresh := checking.fresh, Conversion):
                return None
            result.kept_irs, ir = [str(fresh.compressed.xml)], fresh.compressed
            own, self._spread = answer.execution, answer.spread
        else:
            ir = Ir(checking.request.ir)
            own = checking.execute(ir, forms.in_floats(first.cell))  # refuses another model's IR
            judged.fresh_answer = judge_form(checking, checking.float32)
            form = replace(checking.float32, title="your IR, computed in floats")
            if not checking.ir_is_quantised:
                judged.answers.append(self._as_the_model(form, own, ir))
            elif (unfit := _unfit(checking, form, own)).findings:
                judged.answers.append(unfit)
        result.notes += lost_ports.notes(checking.model, ir)
        if judged.answers and judged.answers[0].findings:
            return None
        if judged.answers:
            note_doubts(judged)
        self.pricing = Pricing(checking, ir)
        if checking.ir_is_quantised and any(ir.rounding_graphs):
            self._spread = spread.measure(checking, ir, own)
        return ir, own

    def _as_the_model(self, form: Form, own: Execution, ir: Ir) -> Answer:
        """The user's IR of a quantised file. It may have fewer quantisers than a fresh one."""
        checking, fresh = self._checking, self._judged.fresh_answer
        if own.failure or not checking.model.in_steps:
            return narrow.judge(checking, form, own, None)
        if fresh and fresh.spread is not None:
            self._spread, between = fresh.spread, narrow.costs_of(checking, own, fresh.execution)
            is_equal = not any(cost.relative for cost in between.values())
            if is_equal and between.keys() == fresh.tallies.keys():
                return replace(fresh, form=form, execution=own)
        if fresh is None or fresh.findings:
            self._spread = spread.measure(checking, ir, own)
        assert self._spread is not None
        self._result.notes.append(
            "Its arithmetic is not that of a fresh conversion, so only its outputs were held to "
            "TFLite's. A fault within the noise of quantising could hide in that."
        )
        return spread.judge(checking, form, own, checking.expected, self._spread)

    def _on_kernels(self, form: Form, execution: Execution, own: Execution) -> Answer:
        """The outputs, against the model's if it is quantised itself, and else the IR's own."""
        checking, is_irs = self._checking, self._checking.ir_is_quantised
        if self._spread is not None:
            truth = own.outputs if is_irs else checking.expected
            answer = spread.judge(checking, form, execution, truth, self._spread)
        elif is_irs:
            unlimited = checking.but(request=replace(checking.request, tolerances=Tolerances()))
            computed = (execution.arithmetic or Arithmetic()).computed
            used = Arithmetic(computed=computed, compressed=1)  # it may widen its weights in f16
            answer = whole.judge(unlimited, form, execution, used, own)
        else:
            answer = narrow.judge(checking, form, execution, None)
        if is_irs and answer.findings and not execution.failure:
            answer.too_coarse = ASTRAY
        return answer

    def _with_strays(self, answer: Answer, ir: Ir, own: Execution) -> Answer:
        checking, result, pricing, form = self._checking, self._result, self.pricing, answer.form
        assert pricing is not None
        found = kernels.check(checking, ir, form.cell)
        result.quantisation = Quantisation(dynamic_group_size=found.group_size)
        strays = kernels.worst_first(found.strays)
        if strays and all(stray.dynamic for stray in strays):
            if not (pricing.applies or answer.findings):
                return answer  # TFLite quantises such inputs too, and the outputs are within that
            if (
                pricing.has_limit
                and checking.ir_is_quantised
                and not pricing.bill(answer.execution).findings
            ):
                result.notes.append(
                    sentences.about_dynamic_quantisation(found.group_size, len(strays))
                )
                static = kernels.without_dynamic_quantisation(checking, ir)
                exact = checking.with_ir(static).execute(static, form.cell)
                return replace(self._on_kernels(form, exact, own), execution=answer.execution)
        if not strays:
            return answer
        names = {each.layer: (each.node, each.op) for each in pricing.noise}
        result.culprits = kernels.culprits(strays, names, result.environment)
        findings = [kernels.finding(stray, names) for stray in strays[:MOST_NAMED]]
        if len(strays) > MOST_NAMED:
            findings.append(Finding("compare", "values", f"In all, {len(strays)} layers stray."))
        causes = dict.fromkeys(culprit.cause for culprit in result.culprits if culprit.cause)
        result.notes += causes
        return replace(answer, findings=findings + answer.findings, failing=[0], too_coarse=ASTRAY)


def _unfit(checking: Checking, form: Form, own: Execution) -> Answer:
    """With the findings that no quantising explains: an output that is lost, or of another type."""
    answer = whole.judge(checking.held_to(checking.expected, {}), form, own)
    return replace(
        answer, findings=[x for x in answer.findings if x.check not in ("values", "shape")]
    )

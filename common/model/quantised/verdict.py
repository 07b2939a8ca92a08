"""The verdict on a quantised .tflite, or on a quantised IR beside its float model."""

from dataclasses import replace

from common.core.arithmetic import Arithmetic
from common.core.verdict import Finding
from common.engines.execution import Execution
from common.engines.ir import Ir
from common.engines.worker import StageFailedError
from common.model import forms, lost_ports, narrow, plan, sentences, summary, whole
from common.model.conversion import Conversion
from common.model.costs import Spread
from common.model.forms import Form
from common.model.judged import Judged, judge_form, name_steps, note_doubts
from common.model.quantised import kernels, spread
from common.model.quantised.price import Bill, Pricing
from common.model.request import Tolerances
from common.model.result import FormVerdict, Quantisation
from common.model.whole import Answer

MOST_NAMED = 3
RUINED = 0.25  # of an output's largest value. No rounding of weights alone costs so much

ASTRAY = "OpenVINO does not compute what the quantised model says"
OUT_OF_RANGE = "the data does not suit the ranges that the model was calibrated for"
OVER_LIMIT = "quantising costs more than your limit"
OTHER_MODEL = "the IR is far from the model, even with its quantising undone"


def judge(judged: Judged) -> None:
    checking, result = judged.checking, judged.result
    wanted = forms.on_int8_kernels(checking.request, result.environment)
    check = _QuantisedCheck(judged)
    try:
        check.answer(wanted)
    except StageFailedError as failure:  # OpenVINO runs the IR, but not once it is opened up
        result.reasons.append(f"OpenVINO fails on the IR's layers, taken one by one: {failure}.")
    floats = [] if checking.ir_is_quantised else [checking.float32]
    summary.conclude(checking, result, [*floats, *wanted], judged.answers)
    check.conclude()


class _QuantisedCheck:
    def __init__(self, judged: Judged) -> None:
        self._judged, self._checking, self._result = judged, judged.checking, judged.result
        self._spread: Spread | None = None
        self._pricing: Pricing | None = None
        self._bill: Bill | None = None
        self._floor: Bill | None = None  # what is left of the cost with every layer in float

    def answer(self, wanted: list[Form]) -> None:
        """Whether the kernels are right, and then what the IR costs."""
        checking, answers = self._checking, self._judged.answers
        if (found := self._in_floats(wanted[0])) is None:
            return
        ir, own = found
        runs = []
        for form in wanted:
            runs.append(execution := checking.execute(ir, form.cell))
            answers.append(answer := self._on_kernels(form, execution, own))
            if form is wanted[0] and not execution.failure:
                answers[-1] = answer = self._with_strays(answer, ir, own)
            if answer.findings:
                runs = [own]  # so that a kernel's fault is not counted as the price
                break
        if self._pricing and (checking.ir_is_quantised or checking.model.in_steps):
            self._price(self._pricing, runs)

    def conclude(self) -> None:
        """The price can fail a check whose kernels are right, or leave it open."""
        judged, result, bill = self._judged, self._result, self._bill
        judged.explained = bool(judged.answers[-1].too_coarse)
        plan.complete(result)
        if not (bill and self._pricing and result.quantisation):
            return
        ranges, is_generated = result.quantisation.out_of_range, not self._checking.request.data
        if ranges and not is_generated:
            said = [Finding("compare", "values", sentences.about_range(x)) for x in ranges[:1]]
            self._fail("range", "its calibrated ranges, on your data", OUT_OF_RANGE, said)
            return
        if ranges:
            result.notes.append(
                f"On generated data, {sentences.about_range(ranges[0])}. --input takes real data."
            )
        if self._floor and self._is_other_model(bill):
            far = f"unquantised, it is still off by {self._floor.worst:.1e} of the largest value"
            said = [Finding("compare", "values", far)]
            self._fail("cost", "your IR, against the model", OTHER_MODEL, said)
            judged.explained = False
        elif bill.findings:
            self._fail("cost", "what quantising costs", OVER_LIMIT, bill.findings)
        elif result.status == "passed" and (
            self._checking.ir_is_quantised or self._pricing.has_limit
        ):
            result.reasons += bill.reasons
            result.status = "inconclusive" if bill.reasons else "passed"
            result.forms.append(FormVerdict("cost", "what quantising costs", result.status))
        self._name_steps(bill)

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
            judged.fresh = judge_form(checking, checking.float32)
            if not checking.ir_is_quantised or own.failure:
                form = replace(checking.float32, title="your IR, computed in floats")
                judged.answers.append(self._as_the_model(form, own, ir))
        result.notes += lost_ports.notes(checking.model, ir)
        if judged.answers and judged.answers[0].findings:
            return None
        if judged.answers:
            note_doubts(judged)
        self._pricing = Pricing(checking, ir)
        if self._spread is None and ir.rounds_to_steps:
            self._spread = spread.measure(checking, ir, own)
        return ir, own

    def _as_the_model(self, form: Form, own: Execution, ir: Ir) -> Answer:
        """The user's IR of a quantised file. It may have fewer quantisers than a fresh one."""
        checking, proven = self._checking, self._judged.fresh
        if own.failure or not checking.model.in_steps:
            return narrow.judge(checking, form, own, None)
        if proven and proven.spread is not None and not proven.findings:
            self._spread = proven.spread
            apart = narrow.costs_of(checking, own, proven.execution).values()
            is_proven = all(cost.relative == 0 for cost in apart)
        else:
            self._spread, is_proven = spread.measure(checking, ir, own), False
        if not is_proven:
            self._result.notes.append(
                "Its arithmetic is not that of a right, fresh conversion, so only its outputs were "
                "held to TFLite's. A fault within the noise of quantising could hide in that."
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
            used = Arithmetic(computed=(execution.arithmetic or Arithmetic()).computed)
            answer = whole.judge(unlimited, form, execution, used, own)
        else:
            answer = narrow.judge(checking, form, execution, None)
        if is_irs and answer.findings and not execution.failure:
            answer.too_coarse = ASTRAY
        return answer

    def _with_strays(self, answer: Answer, ir: Ir, own: Execution) -> Answer:
        checking, result, pricing, form = self._checking, self._result, self._pricing, answer.form
        assert pricing is not None
        found = kernels.check(checking, ir, form.cell)
        result.quantisation = Quantisation(dynamic_group_size=found.group_size)
        strays = kernels.worst_first(found.strays)
        if strays and all(stray.dynamic for stray in strays):
            if not (checking.ir_is_quantised or checking.model.in_steps or answer.findings):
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
            findings.append(
                Finding("compare", "values", f"{len(strays) - MOST_NAMED} more layers stray")
            )
        causes = dict.fromkeys(culprit.cause for culprit in result.culprits if culprit.cause)
        result.notes += causes
        return replace(answer, findings=findings + answer.findings, failing=[0], too_coarse=ASTRAY)

    def _price(self, pricing: Pricing, runs: list[Execution]) -> None:
        bills = [pricing.bill(run) for run in runs]
        self._bill = bill = next((each for each in bills if each.findings), bills[0])
        if self._checking.ir_is_quantised:
            self._floor = pricing.bill(pricing.unquantised)
        if found := self._result.quantisation:
            found.against, found.calls, found.costs = pricing.against, pricing.calls, bill.costs
            found.layers, found.out_of_range = pricing.noise, pricing.out_of_range()

    def _is_other_model(self, bill: Bill) -> bool:
        """Whether it is not the quantising that takes the IR so far from the model."""
        floor, pricing = self._floor, self._pricing
        if floor is None or pricing is None or floor.worst < bill.worst / 2:
            return False
        return floor.worst > RUINED and (bool(bill.findings) or not pricing.has_limit)

    def _fail(self, name: str, title: str, why: str, findings: list[Finding]) -> None:
        result = self._result
        self._judged.explained |= result.status != "failed"
        result.status, result.reasons = "failed", []
        result.findings = [*result.findings, *findings]
        result.forms.append(FormVerdict(name, title, "failed", too_coarse=why))

    def _name_steps(self, bill: Bill) -> None:
        request, fresh, result = self._checking.request, self._checking.fresh, self._result
        if request.ir and isinstance(fresh, Conversion) and self._is_other_model(bill):
            name_steps(self._judged, Ir(request.ir), fresh.plain, result.findings)
            result.status = "inconclusive" if result.reasons else result.status

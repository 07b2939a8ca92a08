"""What the price of quantising does to a verdict. It can fail one, or leave it open."""

from collections.abc import Sequence

import msgspec

from common.core.verdict import Finding
from common.engines.execution import Execution
from common.engines.ir import Ir
from common.model import evidence, narrow, sentences
from common.model.conversion import Conversion
from common.model.judged import Judged, name_steps
from common.model.quantised.price import Bill, Pricing
from common.model.result import FormVerdict

RUINED = 0.25  # of an output's largest value, which is far more than rounded weights cost

OUT_OF_RANGE = "the data does not suit the ranges that the model was calibrated for"
OVER_LIMIT = "quantising costs more than your limit"
OTHER_MODEL = "the IR is far from the model, even with its quantising undone"


def add(judged: Judged, pricing: Pricing, runs: Sequence[Execution]) -> None:
    """Of several runs, in as many forms, the first that is over the limit counts."""
    checking, result, found = judged.checking, judged.result, judged.result.quantisation
    assert found is not None
    bills = [pricing.bill(run) for run in runs]
    bill = next((each for each in bills if each.findings), bills[0])
    left = pricing.bill(pricing.unquantised) if checking.ir_is_quantised else Bill([], [])
    found.against, found.calls, found.costs = pricing.against, pricing.calls, bill.costs
    found.layers, found.out_of_range = pricing.noise, pricing.out_of_range()
    unsuited = [sentences.about_range(each) for each in found.out_of_range[:1]]
    if unsuited and checking.request.data:
        _fail(judged, "range", OUT_OF_RANGE, [Finding("compare", "values", unsuited[0])])
        return
    result.notes += [f"On generated data, {said}. --input takes real data." for said in unsuited]
    far = f"with every layer in float, it is still off by {left.worst:.1e} of the largest value"
    if lost := sum(layer.weights - layer.originals for layer in pricing.layers):
        far += f", and {lost} of its weights are not the model's, rounded"
    if left.worst > max(RUINED, bill.worst / 2) and (bill.findings or not pricing.has_limit):
        _fail(judged, "cost", OTHER_MODEL, [Finding("compare", "values", far)])
        judged.explained = False
    elif bill.findings:
        _fail(judged, "cost", OVER_LIMIT, bill.findings)
        result.notes += [f"No choice of layers meets the limit: {far}."] * bool(left.findings)
        judged.explained &= not (judged.fresh_answer and judged.fresh_answer.findings)
    elif result.status == "passed" and (checking.ir_is_quantised or pricing.has_limit):
        result.reasons += [*bill.reasons, *_doubts(judged, bill)]
        result.status = "inconclusive" if result.reasons else "passed"
        result.forms.append(FormVerdict("cost", "what quantising costs", result.status))


def _doubts(judged: Judged, bill: Bill) -> list[str]:
    """The float model's own run has had the added calls too, which the price leaves out."""
    checking, fresh = judged.checking, judged.fresh_answer
    if not (checking.ir_is_quantised and fresh and not fresh.findings):
        return bill.doubts
    return list(evidence.doubts(checking, fresh, narrow.costs_of(checking, fresh.execution)))


def _fail(judged: Judged, name: str, why: str, findings: list[Finding]) -> None:
    """Unless the IR prepares its data itself, and the user has yet to say so."""
    result, fresh, named = judged.result, judged.checking.fresh, {x.output for x in findings}
    were_kernels_right = result.status != "failed"
    judged.explained |= were_kernels_right
    result.status, result.reasons, result.findings = "failed", [], [*result.findings, *findings]
    result.outputs = [
        msgspec.structs.replace(each, right=False)
        if each.name.removesuffix(":0") in named
        else each
        for each in result.outputs
    ]
    if judged.checking.request.ir and isinstance(fresh, Conversion) and were_kernels_right:
        name_steps(judged, Ir(judged.checking.request.ir), fresh.plain, findings)
        result.status = "inconclusive" if result.reasons else "failed"
    title = (
        "its calibrated ranges, on your data" if why == OUT_OF_RANGE else "what quantising costs"
    )
    result.forms.append(FormVerdict(name, title, result.status, too_coarse=why))

"""What follows the verdict: the search for culprits, what 16 bits cost, and hazards."""

import itertools
from collections.abc import Callable

import msgspec

from common.model import (
    budget,
    culprit_list,
    depth,
    harm,
    hazards,
    inner,
    naming,
    narrow,
    plan,
    sketch,
)
from common.model.checking import Checking
from common.model.conversion import Conversion
from common.model.judged import Judged
from common.model.measuring import Operation
from common.model.result import Harm
from common.model.whole import Answer

NOTABLE_COST = 1e-2  # of 16 bits, as a share of an output's largest value
MOST_HARMS = 5
SMALL = 300  # ops. In a larger model, overflow is sought only where there is a reason to.


def search(judged: Judged, minutes: float, advance: Callable[[str], None]) -> None:
    """Adds to the result as it goes, so that what was found stays when it is cut short."""
    result, engines = judged.result, judged.checking.engines
    graph: list[Operation] = []
    try:
        with budget.within(minutes * 60):
            result.search = "complete"
            graph = inner.operations(judged.checking)
            _search(judged, graph, advance)
    except budget.OutOfTime:
        result.search = "stopped"
        result.notes.append(
            f"The search stopped after {minutes:g} min, so there may be more to find. "
            "--search-minutes gives it longer."
        )
        engines.close()  # a worker may be in the middle of a job
    except KeyboardInterrupt:
        result.search = "stopped"
        result.notes.append("The search was interrupted, so there may be more to find.")
        engines.close()
    finally:
        plan.complete(result)
        result.sketch = sketch.draw(graph, result.culprits)


def _search(judged: Judged, graph: list[Operation], advance: Callable[[str], None]) -> None:
    checking, result, last = judged.checking, judged.result, judged.answers[-1]
    if result.status == "failed" and not (last.too_coarse or judged.explained):
        _find_culprits(judged, advance)
    if not checking.is_quantised:  # a quantised model's layers are already measured
        _look_inside(judged, graph)
        fresh_is_wrong = judged.fresh_answer and judged.fresh_answer.findings
        if isinstance(checking.fresh, Conversion) and not fresh_is_wrong:
            _find_harms(judged, checking.fresh)
    if result.status == "passed" and checking.model.outline:
        result.hazards = hazards.find(checking.engines, checking.model, checking.request.cell)


def _look_inside(judged: Judged, graph: list[Operation]) -> None:
    checking, result, last = judged.checking, judged.result, judged.answers[-1]
    notable = _notable_call(checking, last)
    in_f16 = last.used.computed == "f16"
    if not in_f16 and notable is None and len(graph) > SMALL:
        return
    digests = inner.digests(checking, graph, notable or 0)
    result.overflow = inner.first_overflow(graph, digests)
    answers = judged.answers
    # The user's IR has no inner tensors to compare, so only a fresh one's fault can be followed.
    if judged.fresh_answer:
        answers = [judged.fresh_answer] if judged.fresh_answer.findings else []
        notable = _notable_call(checking, judged.fresh_answer)
    if answers and notable is not None:
        forms = [answer.form for answer in answers]
        places = depth.choose(graph, digests, result.culprits)
        result.depth = depth.probe(checking, graph, places, forms, notable)


def _notable_call(checking: Checking, answer: Answer) -> int | None:
    """One with wrong values, or else the one in which 16 bits cost most, if that is much."""
    if answer.execution.failure:
        return None
    if answer.findings:
        return answer.failing[0]
    if answer.used.narrowest == "f32":
        return None
    costs = (cost for cost in narrow.costs_of(checking, answer.execution).values() if cost.floats)
    worst = max(costs, key=lambda cost: cost.relative, default=None)
    return worst.worst_call if worst and worst.relative > NOTABLE_COST else None


def _find_harms(judged: Judged, fresh: Conversion) -> None:
    for answer in judged.answers:
        if answer.used.compressed and (answer.too_coarse or not answer.findings):
            costs = narrow.costs_of(judged.checking, answer.execution).values()
            worst = max(costs, key=lambda cost: cost.relative, default=None)
            if worst and (answer.too_coarse or (worst.floats and worst.relative > NOTABLE_COST)):
                found = harm.worst_first(judged.checking, fresh, worst.worst_call)
                for constant, error in itertools.islice(found, MOST_HARMS):
                    judged.result.harms.append(harm.describe(constant, error))
                _name_harms(judged.checking, fresh, judged.result.harms)
            return


def _name_harms(checking: Checking, fresh: Conversion, harms: list[Harm]) -> None:
    names = naming.by_tensorflow(checking, fresh.plain, [each.layer for each in harms])
    harms[:] = [msgspec.structs.replace(each, layer=names[each.layer]) for each in harms]


def _find_culprits(judged: Judged, advance: Callable[[str], None]) -> None:
    checking, result, answer = judged.checking, judged.result, judged.answers[-1]
    if judged.fresh_answer and answer.used.computed == "f32":
        if not judged.fresh_answer.findings:
            result.notes.append(
                "A fresh conversion of the model is right. So the IR was made from other weights, "
                "by another release or with other options, or was changed afterwards."
            )
            return
        result.notes.append("A fresh conversion is wrong too, and the culprits are its own.")
        answer = judged.fresh_answer
    if checking.model.outline:
        result.cut = plan.cut_for_text(checking)
        found = culprit_list.CulpritList(checking, answer, result.culprits)
        found.search(advance)
        result.notes += _about_search(judged, found, answer)


def _about_search(judged: Judged, found: culprit_list.CulpritList, answer: Answer) -> list[str]:
    notes = []
    if found.harmless:
        places = (f"{' + '.join(c.ops)} at {c.nodes[-1]}" for c in found.harmless if c.nodes)
        notes.append(f"Also off, though too little to show in the outputs: {'; '.join(places)}.")
    if not found.complete:
        judged.result.search = "stopped"
        notes.append("The search stopped at its limit, so there may be more culprits.")
    only_values = {finding.check for finding in answer.findings} == {"values"}
    if not found.culprits and judged.checking.tolerances and only_values:
        notes.append("No op is to blame: --rtol and --atol ask for more than rounding allows.")
    elif any(finding.check == "missing" for finding in answer.findings):
        notes.append("OpenVINO drops a model's output that is a constant. Keep it outside.")
    elif not found.culprits:
        notes.append(
            "The model is right once it is frozen into one graph. So the fault lies in how "
            "OpenVINO reads its variables, functions, assertions or signature."
        )
    return notes

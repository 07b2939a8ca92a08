"""What follows the verdict: the search for culprits, harmed constants and hazards."""

import itertools
from collections.abc import Callable

from common.model import blame, budget, harm, hazards, narrow, plan
from common.model.check import Judged
from common.model.conversion import Conversion
from common.model.whole import Answer

NOTABLE_COST = 1e-2  # of f16 weights, as a share of an output's largest value
MOST_HARMS = 5


def search(judged: Judged, minutes: float, advance: Callable[[str], None]) -> None:
    """Adds to the result as it goes, so that what was found stays when it is cut short."""
    result, engines = judged.result, judged.checking.engines
    try:
        with budget.within(minutes * 60):
            result.search = "complete"
            _search(judged, advance)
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
        messages = [found.message for culprit in result.culprits for found in culprit.findings]
        result.untranslated = blame.untranslated([*(f.message for f in result.findings), *messages])
        result.plan = plan.steps(result)


def _search(judged: Judged, advance: Callable[[str], None]) -> None:
    checking, result, last = judged.checking, judged.result, judged.answers[-1]
    if result.status == "failed" and not last.too_coarse:
        _find_culprits(judged, advance)
    if isinstance(checking.fresh, Conversion) and not (judged.fresh and judged.fresh.findings):
        _find_harms(judged, checking.fresh)
    if result.status == "passed" and checking.model.outline:
        result.hazards = hazards.find(checking.engines, checking.model, checking.order.cell)


def _find_harms(judged: Judged, fresh: Conversion) -> None:
    for answer in judged.answers:
        if answer.used.compressed and (answer.too_coarse or not answer.findings):
            costs = narrow.costs_of(judged.checking, answer.execution).values()
            worst = max(costs, key=lambda cost: cost.relative, default=None)
            if worst and (answer.too_coarse or (worst.floats and worst.relative > NOTABLE_COST)):
                found = harm.worst_first(judged.checking, fresh, worst.worst_call)
                for constant, error in itertools.islice(found, MOST_HARMS):
                    judged.result.harms.append(harm.describe(constant, error))
            return


def _find_culprits(judged: Judged, advance: Callable[[str], None]) -> None:
    checking, result, answer = judged.checking, judged.result, judged.answers[-1]
    if judged.fresh and answer.used.computed == "f32":
        if not judged.fresh.findings:
            result.notes.append(
                "A fresh conversion of the model is right. So the IR was made from other weights, "
                "by another release or with other options, or was changed afterwards."
            )
            return
        result.notes.append("A fresh conversion is wrong too, and the culprits are its own.")
        answer = judged.fresh
    if checking.model.outline:
        result.cut = plan.cut_for_text(checking)
        found = blame.Blame(checking, answer, result.culprits)
        found.search(advance)
        result.notes += _about_search(judged, found, answer)


def _about_search(judged: Judged, found: blame.Blame, answer: Answer) -> list[str]:
    notes = []
    if found.harmless:
        places = (f"{' + '.join(c.ops)} at {c.nodes[-1]}" for c in found.harmless if c.nodes)
        notes.append(f"Also off, though too little to show in the outputs: {'; '.join(places)}.")
    if not found.complete:
        judged.result.search = "stopped"
        notes.append("The search stopped at its limit, so there may be more culprits.")
    only_values = {finding.check for finding in answer.findings} == {"values"}
    if not found.culprits and judged.checking.given and only_values:
        notes.append("No op is to blame: --rtol and --atol ask for more than rounding allows.")
    elif any(finding.check == "missing" for finding in answer.findings):
        notes.append("OpenVINO drops a SavedModel's output that is a constant. Keep it outside.")
    elif not found.culprits:
        notes.append(
            "The model is right once it is frozen into one graph. So the fault lies in how "
            "OpenVINO reads its variables, functions, assertions or signature."
        )
    return notes

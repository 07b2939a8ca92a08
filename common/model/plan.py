"""Groups a model's culprits into the few things that its owner has to do."""

import shlex
from collections import defaultdict

from common.model import culprit_list
from common.model.checking import Checking
from common.model.protocol import FindCut
from common.model.result import Culprit, Remedy, Result, TextCut


def cut_for_text(checking: Checking) -> TextCut | None:
    outline = checking.model.outline
    if outline is None or not checking.model.strings:
        return None
    return checking.engines.ask(FindCut(outline.folder))


def complete(result: Result) -> None:
    """Adds what follows from its culprits."""
    messages = [found.message for culprit in result.culprits for found in culprit.findings]
    lacking = culprit_list.untranslated([*(f.message for f in result.findings), *messages])
    result.untranslated = sorted({*result.untranslated, *lacking})
    result.plan = _steps(result)


def _steps(result: Result) -> list[Remedy]:
    """Culprits are numbered from 1, as the terminal has them."""
    groups: dict[str, list[int]] = defaultdict(list)
    for number, culprit in enumerate(result.culprits, 1):
        groups[_action(culprit, result.cut)].append(number)
    return [Remedy(action, numbers) for action, numbers in groups.items()]


def _action(culprit: Culprit, cut: TextCut | None) -> str:
    if cut and culprit.nodes and culprit.nodes[-1] in cut.outside:
        flags = [("--inputs", cut.inputs), ("--outputs", cut.outputs)]
        words = " ".join(f"{flag} {shlex.quote(','.join(names))}" for flag, names in flags if names)
        return f"Do the string handling outside the model. To check the rest: {words}"
    if culprit.fixed_in:
        return f"Upgrade OpenVINO to {culprit.fixed_in}."
    ops = " + ".join(culprit.ops) or "Identity"
    if culprit.workaround:
        return f"{ops}: {culprit.workaround}"
    return f"{ops}: write it with other ops, or do it outside the model."

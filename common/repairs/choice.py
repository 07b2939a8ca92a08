"""Which edits to try on a graph that goes wrong, and the fewest of them that cure it."""

from collections.abc import Callable, Sequence
from pathlib import Path

from common.core.facts import Facts
from common.known.matcher import Match
from common.known.repairs import repairs_in
from common.repairs.edits import Edit, Fence, Replace

MOST_FENCES_TRIED = 32  # one by one, in one graph


def repair_for(match: Match, node: Facts, label: str, folders: Sequence[Path]) -> Replace | None:
    """The entry's repair, from the first of the folders that has it."""
    name = match.entry.repair
    folder = next((folder for folder in folders if name in repairs_in(folder)), None)
    return Replace(label, node.op, str(folder), name) if name and folder else None


def fewest(edits: Sequence[Edit], cures: Callable[[list[Edit]], bool]) -> list[Edit] | None:
    """None unless all of them together cure. Then each that is not needed is left out."""
    kept = list(edits)
    if not (kept and cures(kept)):
        return None
    for edit in reversed(edits):
        if (rest := [other for other in kept if other != edit]) and cures(rest):
            kept = rest
    return kept


def fewest_fences(
    fences: Sequence[Fence], cures: Callable[[list[Edit]], bool]
) -> list[Edit] | None:
    """One alone comes first: a fence in the wrong place can stop a conversion."""
    tried = fences[:MOST_FENCES_TRIED]
    if alone := next((fence for fence in tried if cures([fence])), None):
        return [alone]
    at_results = [fence for fence in tried if fence.side == "output"]
    groups = (group for group in (at_results, tried) if len(group) > 1)
    return next(filter(None, (fewest(group, cures) for group in groups)), None)

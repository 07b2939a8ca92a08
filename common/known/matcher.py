"""Which entries cover a graph, at which nodes, and what they excuse there."""

import functools
import re
from collections.abc import Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from common.core.facts import Facts
from common.core.reference import Manifest
from common.core.terms import holds
from common.core.verdict import Cause, Finding, Verdict
from common.judge.compare import NEARLY_RIGHT
from common.known.conditions import When
from common.known.entries import FILE_NAME, KnownFailure

STAGES = ("convert", "compile", "infer", "compare")


@dataclass(frozen=True)
class Match:
    entry: KnownFailure
    nodes: list[Facts]  # those that meet its `when`, without the neighbours that it asks for


class Matcher:
    def __init__(self, entries: Sequence[KnownFailure]) -> None:
        self._entries = entries
        self.conditions_on = functools.cache(self._conditions_on)

    def covering(self, facts: Sequence[Facts]) -> list[Match]:
        """In the order of the entries."""
        graph = {node.name: node for node in reversed(facts)}  # those inside functions come last
        found: dict[int, list[Facts]] = {}
        for node in facts:
            met = {n for n, when in self.conditions_on(node.op) if when.is_met_by(node, graph)}
            for number in met:
                found.setdefault(number, []).append(node)
        return [Match(self._entries[number], found[number]) for number in sorted(found)]

    def explaining(self, about: Manifest, findings: Sequence[Finding]) -> list[Match]:
        """For a graph that is no package's case. Those with the best evidence come first."""
        confirmed = {name for found in findings for name in found.predicted_by}
        fitting = (
            match
            for match in self.covering(about.facts)
            if any(_explains(match, found, about) for found in findings)
        )
        return sorted(fitting, key=lambda m: (m.entry.predicts not in confirmed, not _by_values(m)))

    def _conditions_on(self, op: str) -> list[tuple[int, When]]:
        """Those that a node of this op could meet, each with the number of its entry."""
        numbered = ((n, when) for n, entry in enumerate(self._entries) for when in entry.conditions)
        return [(number, when) for number, when in numbered if holds(when.op, [op])]


def excuses(entry: KnownFailure, found: Finding) -> bool:
    """In a case of a package, which the entry covers."""
    is_foreseen = found.stage != "compare" or (
        (not entry.outputs or found.output in entry.outputs)
        and entry.predicts in (None, *found.predicted_by)
    )
    return found.stage in entry.stages and _has_symptom(entry, found) and is_foreseen


def judge(
    verdict: Verdict, entries: Sequence[KnownFailure], witnessed: KnownFailure | None = None
) -> Verdict:
    """Turns passed or failed into known or fixed, given the entries that cover the case here.

    `witnessed` is the entry whose witness this case is, which must therefore show.
    """
    if verdict.status == "skipped":
        return verdict
    findings = tuple(
        replace(found, known=next((e.name for e in entries if excuses(e, found)), None))
        for found in verdict.findings
    )
    seen = [entry for entry in entries if any(excuses(entry, found) for found in findings)]
    verdict = replace(verdict, findings=findings, causes=_causes(seen))
    if unexcused := [found for found in findings if found.known is None]:
        return replace(verdict, message="; ".join(map(str, unexcused)))

    # An entry is stale when the case came through the entry's stage without its failure.
    cleared = (
        STAGES if verdict.stage in (None, "compare") else STAGES[: STAGES.index(verdict.stage)]
    )
    due = [e for e in entries if (e is witnessed or e.witnessed_by_all) and not e.unpredictable]
    if stale := [e for e in due if e not in seen and set(e.stages) <= set(cleared)]:
        names = ", ".join(repr(entry.name) for entry in stale)
        message = (
            f"no longer fails as {names} records. In its {FILE_NAME}, "
            "end its `openvino` range, or narrow it."
        )
        mended, causes = tuple(entry.name for entry in stale), _causes(stale)
        return replace(verdict, status="fixed", message=message, causes=causes, mended=mended)
    return replace(verdict, status="known") if findings else verdict


def _explains(match: Match, found: Finding, about: Manifest) -> bool:
    """Looser than `excuses`: outputs have other names, and open sizes put off making a kernel."""
    entry = match.entry
    is_deferred = found.stage == "infer" and "compile" in entry.stages
    if not ((found.stage in entry.stages or is_deferred) and _has_symptom(entry, found)):
        return False
    if found.stage != "compare" or entry.predicts in (None, *found.predicted_by):
        return True
    is_refuted = entry.predicts in (*about.predicted, NEARLY_RIGHT)
    return not is_refuted and _fits_without_prediction(match, about.facts)


def _fits_without_prediction(match: Match, facts: Sequence[Facts]) -> bool:
    """Its `when` must then say more than the op and type, and no other op may be to blame."""
    conditions = match.entry.conditions
    if any(when.neighbours for when in conditions):
        return True
    others = (node for node in facts if node not in match.nodes and node.op != "Identity")
    is_wide = all(when.asks_only("op", "dtype") for when in conditions)
    return not is_wide and all(map(_cannot_be_cut_off, others))


def _cannot_be_cut_off(node: Facts) -> bool:
    """It lies inside a function, or has a tensor that can be no input or output of a model."""
    dtypes = (
        dtype for name in (*node.inputs, *node.outputs) for dtype in node.trait(name, "dtype")
    )
    return not node.links or holds("complex*|resource|variant", dtypes)


def _by_values(match: Match) -> bool:
    whens = (each for when in match.entry.conditions for each in when.with_neighbours())
    return any(key.endswith(("values", "min", "max")) for when in whens for key in when.facts)


def _has_symptom(entry: KnownFailure, found: Finding) -> bool:
    return found.check in entry.excused_checks and bool(re.search(entry.error, found.message))


def _causes(entries: Sequence[KnownFailure]) -> tuple[Cause, ...]:
    return tuple(
        Cause(
            e.name,
            e.kind,
            e.cause,
            e.link,
            e.workaround,
            e.openvino,
            e.blame,
            bool(e.unpredictable),
        )
        for e in entries
    )

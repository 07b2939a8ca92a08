"""Runs an op's case a second time, repaired, so that the cases test the repairs too."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from common.core.cell import Cell
from common.core.reference import Reference
from common.core.tensors import split_runs
from common.core.verdict import ONCE_REPAIRED, Finding, Verdict
from common.engines.checker import Checker
from common.engines.outcome import Outcome
from common.known import matcher
from common.known.entries import FENCE, RANK, KnownFailure
from common.known.matcher import Matcher
from common.repairs import choice
from common.repairs.edits import Edit, Rewritten
from common.repairs.store import RepairedGraphs


def may_run_in(cell: Cell) -> bool:
    return cell.frontend.extensible and cell.device == "CPU"


def check(
    checker: Checker,
    graphs: RepairedGraphs,
    first: Outcome,
    verdict: Verdict,
    entries: Sequence[KnownFailure],
    timeout: float,
) -> tuple[Outcome, Verdict]:
    """Returns what it was given, unless a repair fails. `entries` are those that cover the case."""
    applies = may_run_in(first.cell) and first.environment.precision_used == "f32"
    if not (applies and verdict.green and verdict.checked and any(e.repair for e in entries)):
        return first, verdict
    again = _Again(checker, graphs, first, timeout)
    own = checker.package.witnesses.get(verdict.id)
    if own in entries and own and own.repair:
        outcome, findings = again.witness(own, entries)
    else:
        outcome, findings = again.case(entries, verdict)
    if not findings:
        return first, verdict
    said = [msgspec.structs.replace(f, message=ONCE_REPAIRED + f.message) for f in findings]
    return outcome, outcome.verdict.with_findings(said)


@dataclass(frozen=True)
class _Again:
    checker: Checker
    graphs: RepairedGraphs
    first: Outcome
    timeout: float

    def witness(
        self, entry: KnownFailure, entries: Sequence[KnownFailure]
    ) -> tuple[Outcome, list[Finding]]:
        """It must come out right, with no excuse."""
        if entry.repair == FENCE:
            fences = self._rewritten([])[1].fences
            cured = choice.fewest_fences(fences, lambda some: self._is_right(self._run(some)))
            outcome = self.first if not cured else None
        elif entry.repair == RANK:
            outcome = self._judged(_with_ranks(self.first.reference))
        else:
            edits = self._edits(entries, Path(entry.folder))  # a pattern may run it for its op
            reference, rewritten = self._rewritten(list(edits))
            if not any(entry in edits[edit] for edit in rewritten.made):
                message = f"{entry.repair} is in no repairs.py here, or does not fit the witness"
                return self.first, [Finding("build", "error", message)]
            outcome = self._judged(reference)
        return outcome or self.first, list(outcome.verdict.findings) if outcome else []

    def case(
        self, entries: Sequence[KnownFailure], verdict: Verdict
    ) -> tuple[Outcome, list[Finding]]:
        """The entries that are left unrepaired may still show."""
        edits = self._edits(entries, self.checker.package.folder)
        reference, rewritten = self._rewritten(list(edits)) if edits else (None, None)
        if not (reference and rewritten and rewritten.made):
            return self.first, []
        cured = [entry for edit in rewritten.made for entry in edits[edit]]
        shown = {cause.name for cause in verdict.causes}
        was_refused = verdict.stage not in (None, "compare")
        left = [entry for entry in entries if entry not in cured]
        if was_refused and any(entry.name in shown for entry in left):
            return self.first, []
        # An entry that excuses any values would hide a wrong repair, unless it failed before too.
        left = [e for e in left if was_refused or e.name in shown or not e.takes_any_values]
        outcome = self._judged(reference)
        findings = matcher.judge(outcome.verdict, left).findings
        return outcome, [found for found in findings if found.known is None]

    def _edits(self, entries: Sequence[KnownFailure], home: Path) -> dict[Edit, list[KnownFailure]]:
        """From this package or from `home`, each with the entries that it cures."""
        folders, facts = [self.checker.package.folder, home], self.first.reference.manifest.facts
        graph = {node.name: node for node in reversed(facts)}
        own_ops = self.checker.target.ops  # a shared entry covers the nodes around them too
        edits: dict[Edit, list[KnownFailure]] = {}
        for match in Matcher([entry for entry in entries if entry.repair]).covering(facts):
            for node in match.nodes:
                if any(when.is_met_by(node, graph) for when in match.entry.beyond_repair):
                    return {}
                edit = choice.repair_for(match, node, node.name, folders)
                if edit and (edit.folder == match.entry.folder or node.op in own_ops):
                    edits.setdefault(edit, []).append(match.entry)
        return edits

    def _rewritten(self, edits: list[Edit]) -> tuple[Reference, Rewritten]:
        made = self.graphs.get(self.first.reference, edits, self.timeout)
        return self.first.reference.repaired(made.graph), made.rewritten

    def _run(self, edits: list[Edit]) -> Outcome:
        return self._judged(self._rewritten(edits)[0])

    def _judged(self, reference: Reference) -> Outcome:
        outcome = self.checker.run(reference, self.first.cell, self.timeout)
        if outcome.verdict.green:
            self.checker.pipeline.openvino.shared.share()
        return outcome

    @staticmethod
    def _is_right(outcome: Outcome) -> bool:
        return outcome.verdict.status == "passed"


def _with_ranks(reference: Reference) -> Reference:
    inputs = split_runs(reference.inputs)[0]
    shapes = [[-1] * value.ndim for value in inputs.values()]
    about = msgspec.structs.replace(reference.manifest, input_names=[*inputs], input_shapes=shapes)
    return replace(reference, manifest=about)

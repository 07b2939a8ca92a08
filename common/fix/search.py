"""Finds a model's culprits and hazards, and gathers the edits that cure them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from common.core.cell import Cell
from common.fix.pieces import Workbench
from common.fix.repair import Repair
from common.graph.outline import Node
from common.known.entries import KnownFailure
from common.model import blame, causes, hazards
from common.model.checking import Checking
from common.model.culprits import CulpritSearch, computing
from common.model.pieces import FailingPiece
from common.model.protocol import Subject
from common.model.result import Culprit, Hazard
from common.model.stress import STRESSES
from common.model.whole import Answer
from common.repairs.edits import Edit, Fence, Replace

FENCED = "Fenced, with an op that changes no value and that no rewrite sees through."


@dataclass
class Search:
    checking: Checking
    advance: Callable[[str], None]
    must_cut: Callable[[Culprit], bool]  # whether a culprit with no cure ends the search
    edits: list[Edit] = field(default_factory=list)
    changes: list[Repair] = field(default_factory=list)
    uncured: list[Culprit] = field(default_factory=list)
    limits: list[Hazard] = field(default_factory=list)  # hazards with no cure

    def cure_culprits(self, answer: Answer) -> bool:
        """Whether any more could be cured."""
        checking, before, model = self.checking, len(self.edits), self.checking.model
        assert model.outline is not None
        bench = Workbench(checking, answer.form.cell, self.advance)
        rewriter = bench.rewriter(self.edits)
        search = CulpritSearch(
            checking.engines, bench.cell, "", model.strings, self.advance, rewriter
        )
        self.uncured.clear()
        for call in answer.failing[: blame.MAX_SAMPLES]:
            search.sample = model.samples[call]
            for failure in search.failures(model.outline, model.outline.nodes):
                if not self._cure(bench, failure):
                    again = bench.attempt(failure.subject, self.edits) or failure  # for its IR
                    self.uncured.append(blame.save(checking, again, len(self.uncured) + 1))
                    if self.must_cut(self.uncured[-1]):
                        return False
            if len(self.edits) > before:
                return True
        return False

    def cure_hazards(self, cell: Cell) -> bool:
        """Whether any more could be cured."""
        model, before = self.checking.model, len(self.edits)
        bench, limits = Workbench(self.checking, cell, self.advance), dict[str, Hazard]()
        for word, nodes in hazards.trials(self.checking.engines, model, cell):
            for node in nodes:
                assert model.outline is not None
                subject = Subject(model.outline.folder, model.samples[0], (node.name,), word)
                failure = bench.attempt(subject, self.edits)
                if failure is None and node is nodes[0]:
                    break
                if failure and not self._cure(bench, failure, STRESSES[word].phrase):
                    if match := causes.best_match(self.checking.engines, failure):
                        limits.setdefault(node.op, hazards.of(match.entry, word, nodes))
                    break
        self._cure_id_arithmetic(bench, limits)
        self.limits = list(limits.values())
        return len(self.edits) > before

    def _cure_id_arithmetic(self, bench: Workbench, limits: dict[str, Hazard]) -> None:
        engines, model, word = self.checking.engines, self.checking.model, "beyond_2p24"
        nodes = hazards.id_arithmetic(model.outline.nodes) if model.outline else []
        if model.outline is None or len(computing(nodes)) < 2:
            return
        rewriter, sample = bench.rewriter(self.edits), model.samples[0]
        search = CulpritSearch(
            engines, bench.cell, sample, model.strings, self.advance, rewriter, word
        )
        for failure in search.failures(model.outline, nodes):
            is_cured = self._cure(bench, failure, STRESSES[word].phrase)
            if not is_cured and (match := causes.best_match(engines, failure)):
                last = computing(failure.contents.nodes)[-1:]
                limits.setdefault(last[0].op, hazards.of(match.entry, word, last))

    def _cure(self, bench: Workbench, failure: FailingPiece, hazard: str | None = None) -> bool:
        nodes = computing(failure.contents.nodes)
        # A fence that helps a lone op only picks another kernel, which other values may upset.
        found = bench.cure(failure, self.edits, fencing=not hazard or len(nodes) > 1)
        if not found:
            return False
        match = causes.best_match(self.checking.engines, failure)
        entry = next(filter(None, found.values()), match and match.entry)
        cause = entry.cause if entry else f"No known failure fits. {_sentence(failure)}"
        remedies = (FENCED if isinstance(edit, Fence) else edit.description for edit in found)
        change = Repair(
            place=_place(nodes),
            cause=f"Other data, with {hazard}, would go wrong. {cause}" if hazard else cause,
            remedy=" ".join(dict.fromkeys(remedies)),
            known=entry.name if entry else None,
        )
        self._add(change, list(found))
        for edit, named_by in found.items():
            if isinstance(edit, Replace) and named_by and not hazard:
                self._cure_the_like(bench, failure.subject.sample, edit, named_by, change)
        return True

    def _cure_the_like(
        self, bench: Workbench, sample: str, cure: Replace, entry: KnownFailure, like: Repair
    ) -> None:
        """Another node that the same entry covers is right on this sample only by luck."""
        outline = self.checking.model.outline
        assert outline is not None
        for node in outline.nodes:
            edit = Replace(node.label, node.op, cure.folder, cure.function)
            if node.op == cure.op and node.data and edit not in self.edits:
                subject = Subject(outline.folder, sample, (node.name,))
                if bench.named_repairs(subject, {node.name: node.label}).get(edit) is entry:
                    self._add(Repair(_place([node]), like.cause, like.remedy, like.known), [edit])

    def _add(self, change: Repair, edits: list[Edit]) -> None:
        change.edits = edits
        self.edits += edits
        self.changes.append(change)


def _place(nodes: Sequence[Node]) -> str:
    ops = " + ".join(dict.fromkeys(node.op for node in nodes)) or "Identity"
    return f"{ops} at {nodes[-1].label if nodes else 'an input'}"


def _sentence(failure: FailingPiece) -> str:
    found = failure.finding
    if found.stage == "compare":
        return f"Alone, {found.message}."
    return f"OpenVINO fails at {found.stage}: {found.message[:200]}"

"""Finds a model's culprits, and gathers the edits that cure them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from common.fix.change import ModelChange
from common.fix.pieces import Workbench
from common.graph.outline import Node
from common.known.entries import KnownFailure
from common.model import causes, culprit_list
from common.model.checking import Checking
from common.model.culprits import CulpritSearch, computing
from common.model.pieces import FailingPiece, Rewriter
from common.model.protocol import Subject
from common.model.result import Culprit, Hazard
from common.model.whole import Answer
from common.repairs.edits import Edit, Fence, Replace

FENCED = "Fenced, with an op that changes no value and that no rewrite sees through."


@dataclass
class Search:
    checking: Checking
    advance: Callable[[str], None]
    must_cut: Callable[[Culprit], bool]  # whether a culprit with no cure ends the search
    edits: list[Edit] = field(default_factory=list)
    changes: list[ModelChange] = field(default_factory=list)
    uncured: list[Culprit] = field(default_factory=list)

    def cure_culprits(self, answer: Answer) -> bool:
        """Adds edits. Returns True if it added any."""
        checking, before, model = self.checking, len(self.edits), self.checking.model
        assert model.outline is not None
        bench = Workbench(checking, answer.form.cell, self.advance)
        rewriter = bench.rewriter(self.edits)
        search = CulpritSearch(
            checking.engines, bench.cell, "", model.strings, self.advance, rewriter
        )
        search.apart = answer.apart
        self.uncured.clear()
        for call in answer.failing[: culprit_list.MAX_SAMPLES]:
            search.sample = model.samples[call]
            for failure in search.failures(model.outline, model.outline.nodes):
                if not self.cure(bench, failure):
                    self.uncured.append(culprit_list.describe(checking, failure))
                    if self.must_cut(self.uncured[-1]):
                        return False
            if len(self.edits) > before:
                return True
        return False

    def rewriter(self) -> Rewriter:
        """Makes in any piece the edits that have been found."""
        return Workbench(self.checking, self.checking.float32.cell, self.advance).rewriter(
            self.edits
        )

    def cure(self, bench: Workbench, failure: FailingPiece, hazard: Hazard | None = None) -> bool:
        """Adds the edits that put this piece right. Returns False if there are none."""
        nodes = computing(failure.contents.nodes)
        # A fence that helps a lone op only picks another kernel, which other values may upset.
        found = bench.cure(failure, self.edits, fencing=not hazard or len(nodes) > 1)
        if not found:
            return False
        match = causes.best_match(self.checking.engines, failure)
        entry = next(filter(None, found.values()), match and match.entry)
        cause = entry.cause if entry else f"No known failure fits. {_sentence(failure)}"
        remedies = (FENCED if isinstance(edit, Fence) else edit.description for edit in found)
        change = ModelChange(
            place=_place(nodes),
            cause=f"Other data, with {hazard.when}, would go wrong. {cause}" if hazard else cause,
            remedy=" ".join(dict.fromkeys(remedies)),
            known=entry.name if entry else None,
            hazard=hazard,
        )
        self._add(change, list(found))
        for edit, named_by in found.items():
            if isinstance(edit, Replace) and named_by and not hazard:
                self._repair_similar_nodes(bench, failure.subject.sample, edit, named_by, change)
        return True

    def _repair_similar_nodes(
        self, bench: Workbench, sample: str, cure: Replace, entry: KnownFailure, like: ModelChange
    ) -> None:
        """Another node that the same entry covers is right on this sample only by luck."""
        outline = self.checking.model.outline
        assert outline is not None
        for node in outline.nodes:
            edit = Replace(node.label, node.op, cure.folder, cure.function)
            if node.op == cure.op and node.data and edit not in self.edits:
                subject = Subject(outline.folder, sample, (node.name,))
                if bench.named_repairs(subject, {node.name: node.label}).get(edit) is entry:
                    self._add(
                        ModelChange(_place([node]), like.cause, like.remedy, like.known), [edit]
                    )

    def _add(self, change: ModelChange, edits: list[Edit]) -> None:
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

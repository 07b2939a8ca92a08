"""Cures what other data would set off in a model that is right on the data at hand."""

from dataclasses import dataclass, field

from common.core.cell import Cell
from common.fix.pieces import Workbench
from common.fix.search import Search
from common.graph.outline import Node
from common.model import causes, hazards
from common.model.culprits import CulpritSearch, computing
from common.model.pieces import FailingPiece
from common.model.protocol import Subject
from common.model.result import Hazard

LARGE_IDS = "beyond_2p24"


@dataclass
class HazardSearch:
    search: Search
    cell: Cell
    uncured: dict[tuple[str, str], Hazard] = field(default_factory=dict)  # by op and kind of data

    def run(self) -> None:
        """Adds edits to the search's."""
        checking = self.search.checking
        for word, nodes in hazards.trials(checking.engines, checking.model, self.cell):
            self._try_each(word, nodes)
        self._try_id_arithmetic()

    def _try_each(self, word: str, nodes: list[Node]) -> None:
        """Nodes of floats are many and alike, so one that is right unrepaired speaks for all."""
        model, edits = self.search.checking.model, self.search.edits
        assert model.outline is not None
        for node in nodes:
            subject = Subject(model.outline.folder, model.samples[0], (node.name,), word)
            if failure := self._bench.attempt(subject, edits):
                self._cure(failure, word)
            elif "float" in str(node.data) and all(edit.label != node.label for edit in edits):
                return

    def _try_id_arithmetic(self) -> None:
        search, model = self.search, self.search.checking.model
        nodes = hazards.id_arithmetic(model.outline.nodes) if model.outline else []
        if model.outline is None or len(computing(nodes)) < 2:
            return
        culprits = CulpritSearch(
            search.checking.engines, self.cell, model.samples[0], model.strings, search.advance,
            repair=self._bench.rewriter(search.edits), stress=LARGE_IDS,
        )  # fmt: skip
        for failure in culprits.failures(model.outline, nodes):
            self._cure(failure, LARGE_IDS)

    def _cure(self, failure: FailingPiece, word: str) -> None:
        match = causes.best_match(self.search.checking.engines, failure)
        nodes = computing(failure.contents.nodes) or failure.contents.nodes
        hazard = hazards.of(match.entry if match else None, word, nodes[-1:])
        if not self.search.cure(self._bench, failure, hazard):
            first = self.uncured.setdefault((hazard.op, word), hazard)
            first.nodes.extend(label for label in hazard.nodes if label not in first.nodes)

    @property
    def _bench(self) -> Workbench:
        return Workbench(self.search.checking, self.cell, self.search.advance)

"""Finds the edits that put one failing piece of a model right."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from common.core import layout
from common.core.cell import Cell
from common.core.facts import Facts
from common.core.reference import Reference
from common.engines.worker import StageFailedError
from common.fix.protocol import FactsOf, RewritePiece
from common.known.entries import KnownFailure
from common.known.matcher import Matcher
from common.known.repairs import TFLITE_FILE_NAME, repairs_in
from common.model import causes, pieces
from common.model.checking import Checking
from common.model.culprits import computing
from common.model.pieces import FailingPiece
from common.model.protocol import Subject
from common.repairs import choice
from common.repairs.edits import Edit, Replace, Rewritten
from common.reports.terminal import note
from common.targets.workspace import covered_ops, find_ops_folder


@dataclass(frozen=True)
class Workbench:
    checking: Checking
    cell: Cell
    advance: Callable[[str], None]

    def rewriter(self, edits: Sequence[Edit]) -> pieces.Rewriter:
        """Later additions to `edits` apply too."""

        def repaired(subject: Subject, reference: Reference) -> Reference:
            if not edits:
                return reference
            rewritten, graph = self._rewrite(subject, edits)
            return reference.repaired(graph) if rewritten.made else reference

        return repaired

    def attempt(self, subject: Subject, edits: Sequence[Edit]) -> FailingPiece | None:
        engines, strings = self.checking.engines, self.checking.model.strings
        failure = pieces.attempt(engines, subject, self.cell, strings, True, self.rewriter(edits))
        self.advance("wrong" if failure else "right")
        return failure

    def cure(
        self, failure: FailingPiece, so_far: Sequence[Edit], fencing: bool = True
    ) -> dict[Edit, KnownFailure | None]:
        """The further edits, each with the entry that names it. Empty if there is no cure."""
        subject = failure.subject

        def cures(edits: Sequence[Edit]) -> bool:
            try:
                return self.attempt(subject, [*so_far, *edits]) is None
            except StageFailedError as error:  # the repair's own code failed on this node
                note(f"warning: a repair was passed over. {error}")
                return False

        labels = {node.name: node.label for node in failure.contents.nodes}
        named = {
            e: entry for e, entry in self.named_repairs(subject, labels).items() if e not in so_far
        }
        others = [
            edit for node in failure.contents.nodes for edit in repairs_for(node.label, node.op)
        ]
        singles = [[edit] for edit in dict.fromkeys([*named, *others]) if edit not in so_far]
        is_lone = len(computing(failure.contents.nodes)) < 2
        places = self._rewrite(subject, [])[0].fences if fencing else []
        fences = [fence for fence in places if fence not in so_far]

        def by_entries() -> list[Edit] | None:
            return choice.fewest(list(named), cures)

        def by_fences() -> list[Edit] | None:
            return choice.fewest_fences(fences, cures)

        def by_any_repair() -> list[Edit] | None:
            return next(filter(cures, singles), None)

        def by_both() -> list[Edit] | None:
            beside = named and choice.fewest_fences(fences, lambda some: cures([*named, *some]))
            return [*named, *beside] if beside else None

        # Ops that are each right alone need only be kept apart.
        first = (by_entries, by_fences) if is_lone else (by_fences, by_entries)
        found = next(filter(None, (way() for way in (*first, by_any_repair, by_both))), None)
        return {edit: named.get(edit) for edit in found or ()}

    def named_repairs(self, subject: Subject, labels: dict[str, str]) -> dict[Edit, KnownFailure]:
        """Those of the entries that cover the piece. `labels` are its nodes', by name."""
        engines = self.checking.engines
        where = engines.pipeline.machine(self.cell).environment
        entries = [e for e in causes.entries() if e.repair and e.holds_in(self.cell, where)]
        if self.cell.frontend.reads_tflite:  # an entry names a repair of TensorFlow's op
            return {}
        try:
            facts: list[Facts] = engines.ask(FactsOf(subject))
        except StageFailedError:  # as for a branch that this sample cannot take
            return {}
        found: dict[Edit, KnownFailure] = {}
        for match in Matcher(entries).covering(facts):
            for node in match.nodes:
                folders = [*packages_of(node.op), Path(match.entry.folder)]
                if edit := choice.repair_for(
                    match, node, labels.get(node.name, node.name), folders
                ):
                    found.setdefault(edit, match.entry)
        return found

    def _rewrite(self, subject: Subject, edits: Sequence[Edit]) -> tuple[Rewritten, bytes]:
        path = self.checking.engines.pipeline.scratch / "piece"
        return self.checking.engines.ask(
            RewritePiece(subject, [*edits], str(path))
        ), path.read_bytes()


def repairs_for(label: str, op: str) -> list[Replace]:
    """All that may fit a node of this op, which is TensorFlow's or a TFLite builtin."""
    own = [
        Replace(label, op, str(folder), function)
        for folder in packages_of(op)
        for function in repairs_in(folder)
    ]
    return own + [
        Replace(label, op, str(file.parent), function, file.name)
        for home, _ in _covered()
        for file in sorted(home.glob(f"*/{TFLITE_FILE_NAME}"))
        for function in repairs_in(file.parent, file.name)
        if function.rstrip("_").upper() == op.upper() and not packages_of(op)
    ]


def packages_of(op: str) -> list[Path]:
    return [home / name for home, covered in _covered() for name in covered.get(op, ())]


@functools.cache
def _covered() -> list[tuple[Path, dict[str, list[str]]]]:
    """The user's own packages come before the shipped ones."""
    return [(home, covered_ops(home)) for home in layout.with_shipped(find_ops_folder())[::-1]]

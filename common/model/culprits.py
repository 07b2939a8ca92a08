"""Finds the pieces of a model that go wrong by themselves, one after another."""

import itertools
import re
from collections import Counter
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass, field

from common.core.cell import Cell
from common.engines.worker import StageFailedError
from common.graph import reducer
from common.graph.outline import Node, Outline
from common.model import pieces
from common.model.engines import Engines
from common.model.protocol import Subject, Unroll

MAX_ROUNDS = 24  # searches of what is left of one graph
MAX_DEPTH = 8  # loops and branches inside one another
MAX_REPEATS = 3  # of one group of ops; after that, every node of its last op is set aside
MAX_COPIES = 3  # of one node of a loop's body, to try alone

_HAS_BODIES = re.compile(r"(Stateless)?(While|If|Case)|Merge|Exit|IF|WHILE")
_PLUMBING = ("Const", "Placeholder", "Identity", "IdentityN")


def computing(nodes: Sequence[Node]) -> list[Node]:
    """Those that compute something, once for each of the user's names."""
    return list({node.label: node for node in nodes if node.op not in _PLUMBING}.values())


@dataclass
class CulpritSearch:
    engines: Engines
    cell: Cell
    sample: str
    strings: bool
    advance: Callable[[str], None]
    repair: pieces.Rewriter | None = None
    stress: str | None = None  # a kind of data to feed each piece, in place of the sample's
    apart: bool = False  # as for a Subject
    complete: bool = True  # no limit cut the search short
    _found: set[str] = field(default_factory=set)  # labels
    _repeats: Counter[tuple[str, ...]] = field(default_factory=Counter)

    def failures(
        self, outline: Outline, nodes: Sequence[Node], depth: int = 0
    ) -> Iterator[pieces.FailingPiece]:
        """Each piece that is found gives way to TensorFlow's values, and the search goes on.

        The pipeline's folder still holds a failure's IR when it is yielded.
        """
        for _ in range(MAX_ROUNDS):
            nodes = [node for node in nodes if node.label not in self._found]
            whole = self._attempt(outline, _names(nodes)) if nodes else None
            if whole is None:
                return
            if whole.finding.stage == "compare" and any(node.random for node in nodes):
                nodes = [node for node in nodes if not node.random]  # no two engines draw alike
                continue
            piece = self._reduce(outline, nodes, whole)
            members = [node for node in nodes if node.name in piece]
            # None is a near-tie, which the few runs of the search missed.
            failure = self._attempt(outline, _names(members), thorough=True)
            if failure and self._found.isdisjoint(_loops_and_branches(failure)):
                inside = yield from self._inside(outline, failure, depth)
                yield from () if inside else self._with_copies(outline, members, nodes)
            nodes = [node for node in nodes if node.name not in piece]
        self.complete = False

    def _reduce(
        self, outline: Outline, nodes: Sequence[Node], whole: pieces.FailingPiece
    ) -> set[str]:
        def fails(piece: reducer.Piece) -> bool:
            return piece == _names(nodes) or self._fails_like(whole, outline, piece)

        if whole.finding.stage != "compare":  # an error often names the op
            words = set(re.findall(r"\w+", whole.finding.message))
            for node in {n.op: n for n in reversed(nodes) if n.op in words}.values():
                if fails((node.name,)):
                    return {node.name}
        sources = {node.name: node.sources for node in outline.nodes}
        return set(reducer.reduce(_names(nodes), sources, fails))

    def _inside(
        self, outline: Outline, whole: pieces.FailingPiece, depth: int
    ) -> Generator[pieces.FailingPiece, None, bool]:
        """Returns whether the fault lies within a loop or a branch, and not in how it is run."""
        members = whole.contents.nodes
        old, own = set(_names(outline.nodes)), set(_names(members))
        for node in reversed(members) if depth < MAX_DEPTH else ():
            for opened in self._openings(outline, node, whole.finding.stage == "compare"):
                nodes = [n for n in opened.nodes if n.name in own or n.name not in old]
                if self._fails_like(whole, opened, _names(nodes)):
                    for failure in self.failures(opened, nodes, depth + 1):
                        # The loop's later rounds would only repeat this.
                        self._found.update(_loops_and_branches(whole))
                        yield failure
                    return True
        return False

    def _openings(self, outline: Outline, node: Node, taken_only: bool) -> Iterator[Outline]:
        """A branch that the sample does not take can still stop a conversion."""
        branches = [None] if taken_only else itertools.chain([None], itertools.count())
        for branch in branches if _HAS_BODIES.fullmatch(node.op) else ():
            folder = self.engines.folder() / "flat"
            request = Unroll(Subject(outline.folder, self.sample), node.name, str(folder), branch)
            try:
                opened = self.engines.ask(request)
            except StageFailedError:
                return
            if opened is None:
                return
            yield opened

    def _with_copies(
        self, outline: Outline, members: list[Node], nodes: Sequence[Node]
    ) -> Iterator[pieces.FailingPiece]:
        failure = self._attempt(outline, _names(members), thorough=True)  # its IR is the last made
        if failure is None:
            return
        self._found.update(node.label for node in members)
        yield failure
        ops = tuple(node.op for node in computing(members))
        self._repeats[ops] += 1
        alike = [node for node in nodes if node.op in ops[-1:]]
        if len(members) == 1:  # far quicker than searching for each
            tries = Counter[str]()
            for node in alike:
                tries[node.label] += 1
                if node.label in self._found or tries[node.label] > MAX_COPIES:
                    continue
                bodies = _HAS_BODIES.fullmatch(node.op)  # the next round will look inside
                if not bodies and (failure := self._attempt(outline, (node.name,))):
                    self._found.add(node.label)
                    yield failure
        elif self._repeats[ops] >= MAX_REPEATS:
            self._found.update(node.label for node in alike)
            self.complete = False

    def _fails_like(
        self, whole: pieces.FailingPiece, outline: Outline, piece: reducer.Piece
    ) -> bool:
        failure = self._attempt(outline, piece)
        return failure is not None and failure.finding.stage == whole.finding.stage

    def _attempt(
        self, outline: Outline, piece: reducer.Piece, thorough: bool = False
    ) -> pieces.FailingPiece | None:
        subject = Subject(outline.folder, self.sample, piece, self.stress, self.apart)
        failure = pieces.attempt(
            self.engines, subject, self.cell, self.strings, thorough, self.repair
        )
        self.advance("wrong" if failure else "right")
        return failure


def _loops_and_branches(failure: pieces.FailingPiece) -> list[str]:
    return [node.label for node in failure.contents.nodes if _HAS_BODIES.fullmatch(node.op)]


def _names(nodes: Sequence[Node]) -> reducer.Piece:
    return tuple(node.name for node in nodes)

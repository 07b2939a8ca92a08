"""A graph that went wrong, and which simpler ones to try."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product, takewhile

from msgspec.structs import replace

from common.core.verdict import Finding
from common.engines.outcome import Outcome
from common.explore.graphs.protocol import KIN, READERS, SOURCES, Makeup, Part
from common.known.entries import KnownFailure


@dataclass(frozen=True)
class FailingGraph:
    piece: Part
    outline: Makeup
    outcome: Outcome
    causes: Sequence[KnownFailure] = ()  # those that explain it, the likeliest first

    @property
    def finding(self) -> Finding:
        return self.outcome.verdict.findings[0]

    @property
    def ops(self) -> Counter[str]:
        return Counter(self.outline.ops.values())

    @property
    def speaks_for_itself(self) -> bool:
        """Whether its message tells its cause. A wrong answer or a crash goes by its ops."""
        return self.finding.check == "error"

    def shares_cause_with(self, later: "FailingGraph") -> bool:
        """A bad rewrite is refused in many ways, but a wrong answer is news after a refusal."""
        if self.speaks_for_itself and later.speaks_for_itself:
            in_company = self.ops.total() > 1 and self.ops == later.ops
            return in_company or _gist(self.finding) == _gist(later.finding)
        same_ops = self.ops <= later.ops if self.ops.total() > 1 else self.ops == later.ops
        return same_ops and (later.speaks_for_itself or self.finding.stage == later.finding.stage)

    def simplifications(self) -> Iterator[Part]:
        """Those that the reducer, which only leaves steps out, cannot make."""
        piece, outline = self.piece, self.outline
        if piece.shapes != "static":
            yield replace(piece, shapes="static")
        yield from (replace(piece, hidden=(*piece.hidden, tap)) for tap in outline.taps)
        read = {step for sources in outline.sources.values() for step in sources}
        own = [step for step in outline.ops if step not in dict(piece.stand_ins)]
        for step in own:
            if step in read and len(outline.ops) > 2:
                yield replace(piece, bypassed=(*piece.bypassed, step))
        for step in own:
            if (step in read) != bool(outline.sources[step]):  # it is at one end
                ops = SOURCES if step in read else READERS
                for op in takewhile(outline.ops[step].__ne__, ops):
                    yield replace(piece, stand_ins=(*piece.stand_ins, (step, op)))
        for step, op in product(own if len(outline.ops) == 2 else (), KIN):
            if outline.ops[step] != op:
                yield replace(piece, stand_ins=(*piece.stand_ins, (step, op)))


def _gist(finding: Finding) -> tuple[str, str]:
    """An error without the nodes that it names, which differ from graph to graph."""
    stage, _, _, text = finding.signature
    return stage, re.sub(r"\S*[/_]\S*|\(.*", "", text)[:120]

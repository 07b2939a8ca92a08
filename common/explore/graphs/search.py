"""Tries graphs in batches, and shrinks each failure that no known cause explains."""

import functools
import math
import random
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar, cast

import numpy as np
from msgspec.structs import replace

from common.core.arithmetic import Arithmetic
from common.core.precision import Computed
from common.core.reference import Reference
from common.core.verdict import Finding
from common.engines.outcome import Outcome
from common.engines.pipeline import Pipeline
from common.engines.protocol import Job
from common.engines.worker import StageFailedError, Worker
from common.explore.graphs.failure import FailingGraph
from common.explore.graphs.protocol import (
    Alone,
    Batch,
    Part,
    Setting,
    WriteSource,
    prefix,
)
from common.graph import reducer
from common.judge import checks
from common.known.entries import KnownFailure
from common.known.matcher import Matcher

T = TypeVar("T")
Attempt = Callable[[Part], FailingGraph | None]

CALLS = "common.explore.graphs.tf_calls"
BATCH = 16  # graphs in one model
DYNAMIC_SHARE = 0.1  # of the batches


@dataclass(frozen=True)
class GraphFind:
    failure: FailingGraph
    files: dict[str, str]  # source code to paste, by the file's name
    recorded: list[KnownFailure]  # of those that were set aside


@dataclass
class GraphSearch:
    pipeline: Pipeline
    tensorflow: Worker
    setting: Setting
    timeout: float
    known: Sequence[KnownFailure]  # passed over
    aside: Sequence[KnownFailure]  # each is a find, the first time
    on_graph: Callable[[str], None]
    counts: Counter[str] = field(default_factory=Counter)  # of graphs, by their fate
    avoided: int = 0  # graphs that were not run, and are not in `counts`
    met: Counter[str] = field(default_factory=Counter)  # graphs, by the known failure that fits
    used: set[str] = field(default_factory=set)  # the ops that some graph held
    rediscovered: list[KnownFailure] = field(default_factory=list)
    _new: list[FailingGraph] = field(default_factory=list)
    _avoid: list[KnownFailure] = field(default_factory=list)

    def finds(self, seed: int, seconds: float, graphs: int | None) -> Iterator[GraphFind]:
        """The pipeline's folder still holds a find's IR when it is yielded."""
        rng, deadline = random.Random(seed), time.monotonic() + seconds
        left = graphs or math.inf
        while left and (graphs or time.monotonic() < deadline):
            size = int(min(BATCH, left))
            left -= size
            shapes = "dynamic" if rng.random() < DYNAMIC_SHARE else "static"
            for suspect in self._suspects(rng.sample(range(10**9), size), shapes):
                fate = self._examine(Part(suspect, shapes))
                self._count("found" if isinstance(fate, GraphFind) else fate)
                if isinstance(fate, GraphFind):
                    yield fate

    def _suspects(self, seeds: list[int], shapes: str) -> Iterator[int]:
        """Those that go wrong in a model that they share. The others are counted."""
        folder = self.pipeline.scratch / "batch"
        avoid = tuple((entry.folder, entry.name) for entry in self._avoid)
        request = Batch(self.setting, seeds, shapes, str(folder), avoid)
        try:
            packed = self._ask(request)
        except StageFailedError as failure:
            if failure.finding.check == "error":
                raise
            self._count("invalid", len(seeds))  # TensorFlow aborts on some operands
            return
        self._count("invalid", packed.invalid)
        self.avoided += packed.avoided
        self.used |= packed.ops
        seeds = packed.included
        if len(seeds) <= 1:
            yield from seeds
            return
        verdict = self._run(Reference.load(folder)).verdict
        named = [seed for seed in seeds if prefix(seed) in verdict.message]
        others = [seed for seed in seeds if seed not in named]
        yield from named
        if verdict.stage in (None, "compare"):
            self._count("passed", len(others))
        else:  # a refusal or a crash takes the whole model down
            for part in filter(None, [others] if named else [others[::2], others[1::2]]):
                yield from self._suspects(part, shapes)

    def _examine(self, piece: Part) -> GraphFind | str:
        """A find, or else what to count the graph as."""
        attempt = functools.cache(self._attempt)
        whole = attempt(piece)
        if whole is None:
            return "cleared"
        awaited = [entry for entry in self.aside if entry not in self.rediscovered]
        if not any(entry in whole.causes for entry in awaited):
            if fate := self._explained(whole):
                return fate
            if self._holds_earlier_find(whole, attempt):
                return "repeated"
        own, failure = _shrunk(whole, attempt)
        recorded = [entry for entry in awaited if entry in (*own.causes, *failure.causes)]
        if not recorded:
            if fate := self._explained(failure):
                return fate
            if any(earlier.shares_cause_with(failure) for earlier in self._new):
                return "repeated"
            if self._is_left_open(failure):
                return "open"
        again = self._attempt(failure.piece)
        if again is None:
            return "unsteady"
        self.rediscovered += recorded
        self._new += [] if recorded else [again]
        return GraphFind(again, self._ask(WriteSource(self.setting, again.piece)), recorded)

    def _explained(self, failure: FailingGraph) -> str | None:
        """A known refusal is avoided only once it has shown, as this build may not have it."""
        if entry := next((entry for entry in failure.causes if entry in self.known), None):
            if failure.finding.stage != "compare" and entry not in self._avoid:
                self._avoid.append(entry)
            self.met[entry.name] += 1
            return "known"
        return "repeated" if any(e in self.rediscovered for e in failure.causes) else None

    def _holds_earlier_find(self, whole: FailingGraph, attempt: Attempt) -> bool:
        """Trying just the ops of that find is much cheaper than shrinking."""
        for earlier in self._new:
            if earlier.speaks_for_itself and earlier.shares_cause_with(whole):
                return True
            steps = tuple(step for step, op in whole.outline.ops.items() if op in earlier.ops)
            if earlier.ops == Counter(whole.outline.ops[step] for step in steps):
                part = attempt(replace(whole.piece, steps=steps))
                if part and earlier.shares_cause_with(part):
                    return True
        return False

    def _is_left_open(self, failure: FailingGraph) -> bool:
        """Whether it is one op, of whose answer TensorFlow promises only a part."""
        folders = (Path(m.folder) for m in self.setting.members if m.name in failure.ops)
        lone = failure.ops.total() == 1 and failure.finding.check == "values"
        return lone and any(checks.defines(folder, "promised") for folder in folders)

    def _attempt(self, piece: Part) -> FailingGraph | None:
        cell, folder = self.setting.cell, self.pipeline.scratch / "alone"
        computed = cast(Computed, self.pipeline.machine(cell).environment.precision_used)
        used = Arithmetic(cell.precision.name, computed, int(cell.precision.compressed))
        try:
            outline = self._ask(Alone(self.setting, piece, used, str(folder)))
        except StageFailedError as failure:
            if failure.finding.check == "error":
                raise
            return None  # TensorFlow aborts on some operands
        if outline is None:
            return None
        outcome = self._run(Reference.load(folder))
        if not outcome.verdict.findings:
            return None
        matches = self._matcher.explaining(outcome.reference.manifest, outcome.verdict.findings)
        return FailingGraph(piece, outline, outcome, [match.entry for match in matches])

    @functools.cached_property
    def _matcher(self) -> Matcher:
        return Matcher([*self.known, *self.aside])

    def _run(self, reference: Reference) -> Outcome:
        outcome = self.pipeline.run(reference, self.setting.cell, self.timeout)
        findings = outcome.verdict.findings
        return outcome.with_findings([f for f in findings if not _is_idle(f, reference)])

    def _ask(self, job: Job[T]) -> T:
        return self.tensorflow.do(job, "build", self.timeout)

    def _count(self, fate: str, graphs: int = 1) -> None:
        for _ in range(graphs):
            self.counts[fate] += 1
            self.on_graph(fate)


def _is_idle(finding: Finding, reference: Reference) -> bool:
    """A bound that would accept zeros is no fault of OpenVINO's. That it loses the name of an
    output that equals an input is recorded, but any op that happens to do nothing shows it."""
    if finding.check == "missing":
        expected = reference.expected[f"{finding.output}:0"]
        return any(np.array_equal(expected, fed) for fed in reference.inputs.values())
    return finding.check == "bound"


def _shrunk(whole: FailingGraph, attempt: Attempt) -> tuple[FailingGraph, FailingGraph]:
    """The smallest piece of the graph's own ops, and the smallest with stand-ins.

    Any failure will do, since one op's wrong shape may be a later one's error.
    """
    steps = tuple(whole.outline.ops)

    def with_steps(some: reducer.Piece) -> FailingGraph | None:
        return whole if some == steps else attempt(replace(whole.piece, steps=some))

    kept = reducer.reduce(steps, whole.outline.sources, lambda some: bool(with_steps(some)))
    own = smallest = with_steps(kept) or whole
    while simpler := next(filter(None, map(attempt, smallest.simplifications())), None):
        smallest = simpler
        own = own if simpler.piece.stand_ins else simpler
    return own, smallest

"""Draws an op's cases until time is up, and shrinks each failure that has a new cause."""

import contextlib
import random
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

import hypothesis
import xxhash
from hypothesis.errors import NoSuchExample
from hypothesis.strategies import SearchStrategy

from common.core.case import Case
from common.core.cell import Cell
from common.core.verdict import Cause, Finding, Verdict
from common.engines.checker import Checker
from common.engines.outcome import Outcome
from common.engines.references.writer import CaseSkippedError
from common.engines.worker import StageFailedError
from common.explore.causes import Symptom, traits
from common.repairs import second_run
from common.repairs.store import RepairedGraphs

# A count and not a time, so that a seed repeats a run. A crash, being slow, counts for more.
SHRINK_BUDGET = 300
CRASH_COST = 8

_SETTINGS = hypothesis.settings(
    max_examples=100,
    database=None,
    derandomize=False,
    deadline=None,
    verbosity=hypothesis.Verbosity.quiet,
    phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink],
)


class _OutOfTime(BaseException):
    """Not an Exception, which Hypothesis would take for a failure and shrink."""


@dataclass(frozen=True)
class Find:
    case: Case
    outcome: Outcome
    verdict: Verdict  # with the known failures applied, unless they are set aside
    recorded: tuple[Cause, ...]
    intermittent: bool = False  # it did not fail when run again


@dataclass
class CaseSearch:
    checker: Checker
    cell: Cell
    timeout: float
    ignore_known: bool
    on_case: Callable[[str], None]
    with_repairs: bool = False
    tried: int = 0
    invalid: list[str] = field(default_factory=list)  # why TensorFlow refused a drawn case
    without_file: Counter[str] = field(default_factory=Counter)  # why TFLite had none
    _causes: list[Symptom] = field(default_factory=list)
    _seen: dict[bytes, tuple[Finding, ...]] = field(default_factory=dict)
    _first_runs: dict[bytes, Find] = field(default_factory=dict)  # of the cases with a new cause

    def finds(
        self, strategy: SearchStrategy[Case], seed: int, seconds: float, cases: int | None
    ) -> Iterator[Find]:
        simplest = hypothesis.find(
            strategy, lambda _: True, settings=_SETTINGS, random=random.Random(0)
        )
        seeds, deadline = random.Random(seed), time.monotonic() + seconds

        def out_of_time() -> bool:
            return self.tried >= cases if cases else time.monotonic() > deadline

        while not out_of_time():
            before = self.tried
            with contextlib.suppress(NoSuchExample, _OutOfTime):
                case = self._next_find(strategy, random.Random(seeds.random()), out_of_time)
                signatures = frozenset(found.signature for found in self._unexplained(case))
                self._causes.append(Symptom(signatures, traits(case.id) - traits(simplest.id)))
                yield self._confirmed(case)
                continue
            if self.tried == before:  # a small strategy has nothing more to give
                return

    def _next_find(
        self, strategy: SearchStrategy[Case], rng: random.Random, out_of_time: Callable[[], bool]
    ) -> Case:
        wanted: tuple[str, ...] | None = None  # the first new finding, which shrinking must keep
        budget = SHRINK_BUDGET

        def fails(case: Case) -> bool:
            nonlocal wanted, budget
            if wanted is None and out_of_time():
                raise _OutOfTime
            fresh = _digest(case) not in self._seen
            if wanted and fresh and budget <= 0:
                return False
            findings = self._unexplained(case)
            if wanted and fresh:
                crashed = any(found.check in ("crash", "timeout") for found in findings)
                budget -= CRASH_COST if crashed else 1
            wanted = wanted or next((found.signature for found in findings), None)
            return any(found.signature == wanted for found in findings)

        return hypothesis.find(strategy, fails, settings=_SETTINGS, random=rng)

    def _unexplained(self, case: Case) -> list[Finding]:
        """A case runs once, so Hypothesis sees one answer even for an intermittent fault."""
        key = _digest(case)
        find = None if key in self._seen else self._try(case, key)
        new = [f for f in self._seen[key] if not any(c.explains(case.id, f) for c in self._causes)]
        if find and new:
            self._first_runs[key] = find
        return new

    def _try(self, case: Case, key: bytes) -> Find | None:
        self.tried += 1
        try:
            find = self._run(case)
        except StageFailedError as failure:
            if isinstance(failure, CaseSkippedError):
                self.without_file[str(failure)] += 1
            else:
                self.invalid.append(f"{case.id}: {failure}")
            self._seen[key] = ()
            self.on_case("skipped")
            return None
        self._seen[key] = _unexcused(find.verdict)
        self.on_case(
            "failed" if self._seen[key] else find.verdict.status.replace("fixed", "passed")
        )
        return find

    def _confirmed(self, case: Case) -> Find:
        """A second run, under the name that it is saved by. If that passes, the first is kept."""
        again = self._run(replace(case, name=f"{case.name}-found"))
        if _unexcused(again.verdict):
            return again
        return replace(self._first_runs[_digest(case)], intermittent=True)

    def _run(self, case: Case) -> Find:
        checker = self.checker
        reference = checker.pipeline.tensorflow.record(
            checker.package.folder, case, 0, self.timeout
        )
        entries = checker.entries(reference, self.cell, self.timeout)
        outcome, verdict = checker.check(case, reference, self.cell, self.timeout, entries)
        if self.with_repairs:
            outcome, verdict = second_run.check(
                checker, RepairedGraphs(checker.pipeline), outcome, verdict, entries, self.timeout
            )
        return Find(
            case, outcome, outcome.verdict if self.ignore_known else verdict, verdict.causes
        )


def _unexcused(verdict: Verdict) -> tuple[Finding, ...]:
    """Drawn data may well cancel to nothing. That makes a poor case, but not a find."""
    return tuple(f for f in verdict.findings if not f.known and f.check != "bound")


def _digest(case: Case) -> bytes:
    return xxhash.xxh3_128_digest(ascii([case.id, case.content()]).encode())

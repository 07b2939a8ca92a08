"""Runs one piece of a model through the pipeline, and judges it by its own sensitivity."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass, replace

import msgspec

from common.core.arithmetic import Arithmetic
from common.core.cell import Cell
from common.core.reference import Reference
from common.core.tensors import is_float
from common.core.tolerance import Stated, Steps
from common.core.verdict import Finding
from common.engines.outcome import Outcome
from common.engines.worker import StageFailedError
from common.model.engines import Engines
from common.model.protocol import Contents, Cut, Subject
from common.model.weighing import Judgements, run_counts, weigh

LARGE = 50  # nodes. While searching, a larger piece is judged on a few disturbed runs.

Rewriter = Callable[[Subject, Reference], Reference]  # changes the graph that OpenVINO is given


class UncutError(Exception):
    """The engine that gives the right answers cannot run a piece by itself."""


@dataclass(frozen=True)
class FailingPiece:
    subject: Subject
    contents: Contents
    outcome: Outcome  # its reference has the measured bounds

    @property
    def finding(self) -> Finding:
        return self.outcome.verdict.findings[0]


def attempt(
    engines: Engines,
    subject: Subject,
    cell: Cell,
    strings: bool,
    thorough: bool = False,
    repair: Rewriter | None = None,
) -> FailingPiece | None:
    """None when OpenVINO is right, or the piece cannot stand alone."""
    try:
        return failure_of(engines, subject, cell, strings, thorough, repair)
    except UncutError:  # as for a branch that this sample cannot take
        return None


def failure_of(
    engines: Engines,
    subject: Subject,
    cell: Cell,
    strings: bool,
    thorough: bool = False,
    repair: Rewriter | None = None,
) -> FailingPiece | None:
    """Raises UncutError."""
    folder = engines.folder()
    try:
        contents = engines.ask(Cut(subject, str(folder), strings))
        if contents is None:
            return None
        reference = Reference.load(folder)
    except StageFailedError as failure:
        raise UncutError(str(failure)) from None
    finally:
        shutil.rmtree(folder)
    if cell.frontend.needs_an_input and not reference.inputs:
        return None
    reference = repair(subject, reference) if repair else reference
    outcome = engines.pipeline.run(reference, cell, engines.timeout)
    if outcome.verdict.findings and outcome.arithmetic:
        size, used, about = len(contents.nodes), outcome.arithmetic, reference.manifest
        counts = run_counts(size) if thorough or size <= LARGE else (0, 2, 4)
        stepped = {name for name, rule in about.tolerances.items() if isinstance(rule, Steps)}
        expected = {name: x for name, x in reference.expected.items() if name not in stepped}
        runs = engines.disturbed(subject, used)
        judgements = weigh(
            expected, outcome.actual, runs, counts if expected else [0], used, engine=about.engine
        )
        engines.forget(subject)
        if judgements or not about.repaired:  # to lose every output is no cure
            outcome = judged(outcome, judgements, used, stepped)
    return FailingPiece(subject, contents, outcome) if outcome.verdict.findings else None


def judged(
    outcome: Outcome, judgements: Judgements, used: Arithmetic, stepped: set[str]
) -> Outcome:
    """With the measured bounds in its reference, so that its folder can be replayed. The outputs
    that are `stepped` had a bound from the start.

    An output that OpenVINO's model lacks has no judgement. That is no fault of the piece: the
    converter drops the name of one that a cut has left a constant or a bare input.
    """
    reference = outcome.reference
    bounds = {name: j.bound for name, j in judgements.items() if is_float(reference.expected[name])}
    rules = reference.manifest.tolerances | dict.fromkeys(bounds, Stated(used.narrowest))
    manifest = msgspec.structs.replace(reference.manifest, tolerances=rules)
    bounds |= {name: reference.magnitudes[name] for name in stepped}
    outcome = replace(outcome, reference=replace(reference, manifest=manifest, magnitudes=bounds))
    answered = {name.removesuffix(":0") for name in stepped if name in outcome.actual}
    standing = [found for found in outcome.verdict.findings if found.output in answered]
    return outcome.with_findings([*standing, *(f for j in judgements.values() for f in j.findings)])

"""Runs one piece of a model through the pipeline, and judges it by its own sensitivity."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass, replace

import msgspec

from common.core.arithmetic import Arithmetic
from common.core.cell import Cell
from common.core.reference import Reference
from common.core.tensors import is_float
from common.core.tolerance import Stated
from common.core.verdict import Finding
from common.engines.outcome import Outcome
from common.engines.worker import StageFailedError
from common.model.engines import Engines
from common.model.protocol import Contents, Cut, Subject
from common.model.weighing import Judgements, run_counts, weigh

LARGE = 50  # nodes. While searching, a larger piece is judged on a few disturbed runs.

Rewriter = Callable[[Subject, Reference], Reference]  # changes the graph that OpenVINO is given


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
    folder = engines.folder()
    try:
        contents = engines.ask(Cut(subject, str(folder), strings))
        if contents is None:
            return None
        reference = Reference.load(folder)
    except StageFailedError:  # as for a branch that this sample cannot take
        return None
    finally:
        shutil.rmtree(folder)
    if cell.frontend.needs_an_input and not reference.inputs:
        return None
    reference = repair(subject, reference) if repair else reference
    outcome = engines.pipeline.run(reference, cell, engines.timeout)
    if outcome.verdict.findings and outcome.arithmetic:
        size, used = len(contents.nodes), outcome.arithmetic
        counts = run_counts(size) if thorough or size <= LARGE else (0, 2, 4)
        runs = engines.disturbed(subject, used)
        judgements = weigh(reference.expected, outcome.actual, runs, counts, used)
        engines.forget(subject)
        if judgements or not reference.manifest.repaired:  # to lose every output is no cure
            outcome = judged(outcome, judgements, used)
    return FailingPiece(subject, contents, outcome) if outcome.verdict.findings else None


def judged(outcome: Outcome, judgements: Judgements, used: Arithmetic) -> Outcome:
    """With the measured bounds in its reference, so that its folder can be replayed.

    An output that OpenVINO's model lacks has no judgement. That is no fault of the piece: the
    converter drops the name of one that a cut has left a constant or a bare input.
    """
    reference = outcome.reference
    bounds = {name: j.bound for name, j in judgements.items() if is_float(reference.expected[name])}
    rules = reference.manifest.tolerances | dict.fromkeys(bounds, Stated(used.narrowest))
    manifest = msgspec.structs.replace(reference.manifest, tolerances=rules)
    outcome = replace(outcome, reference=replace(reference, manifest=manifest, magnitudes=bounds))
    return outcome.with_findings([found for j in judgements.values() for found in j.findings])

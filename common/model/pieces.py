"""Runs one piece of a model through the pipeline, and judges it by its own sensitivity."""

import shutil
from dataclasses import dataclass, replace

import msgspec
import numpy as np

from common.core.arithmetic import Arithmetic
from common.core.cell import Cell
from common.core.reference import Reference
from common.core.tensors import Arrays, is_float
from common.core.tolerance import Exact, Measured, Tolerance
from common.core.verdict import Finding
from common.engines.outcome import Outcome
from common.engines.worker import StageFailedError
from common.judge.bounds import rounding_bound
from common.judge.compare import compare
from common.model.engines import ALL_RUNS, Engines, Judgements, first_runs
from common.model.protocol import Contents, Cut, Subject

LARGE = 50  # nodes. While searching, a larger piece is judged on a few disturbed runs.


@dataclass(frozen=True)
class FailingPiece:
    subject: Subject
    contents: Contents
    outcome: Outcome  # its reference has the measured bounds

    @property
    def finding(self) -> Finding:
        return self.outcome.verdict.findings[0]


def attempt(
    engines: Engines, subject: Subject, cell: Cell, strings: bool, thorough: bool = False
) -> FailingPiece | None:
    """None when OpenVINO is right, or the piece cannot stand alone."""
    folder = engines.folder()
    try:
        contents = engines.ask("tf_pieces:cut", Cut(subject, str(folder), strings), Contents | None)
        reference = contents and Reference.load(folder)
    except StageFailedError:  # as for a branch that this sample cannot take
        return None
    finally:
        shutil.rmtree(folder)
    if not reference or (cell.frontend.needs_an_input and not reference.inputs):
        return None
    outcome = engines.pipeline.run(reference, cell, engines.timeout)
    if outcome.verdict.findings and outcome.arithmetic:
        size, used = len(contents.nodes), outcome.arithmetic
        runs = first_runs(size), ALL_RUNS if thorough or size <= LARGE else 4
        judgements = engines.weigh(subject, (reference.expected, outcome.actual), used, runs)
        engines.forget(subject, used)
        outcome = judged(outcome, judgements, used)
    return FailingPiece(subject, contents, outcome) if outcome.verdict.findings else None


def judged(outcome: Outcome, judgements: Judgements, used: Arithmetic) -> Outcome:
    reference = with_bounds(outcome.reference, judgements, used)
    # The converter drops the name of an output that a cut has left a constant or a bare input.
    found = [f for f in findings(reference, judgements, used) if f.check != "missing"]
    return replace(outcome, reference=reference).with_findings(found)


def findings(reference: Reference, judgements: Judgements, used: Arithmetic) -> list[Finding]:
    """A bound that accepts zeros is left out: that is inconclusive, and no failure."""
    accepted: Arrays = {name: judgement.accepted for name, judgement in judgements.items()}
    return [f for f in compare(reference, accepted, used).findings if f.check != "bound"]


def with_bounds(reference: Reference, judgements: Judgements, used: Arithmetic) -> Reference:
    """States each bound as a magnitude, the form in which a replay folder keeps one."""
    tolerances: dict[str, Tolerance] = dict.fromkeys(reference.expected, Exact())
    magnitudes = {}
    for name, judgement in judgements.items():
        if is_float(expected := reference.expected[name]):
            tolerances[name] = rule = Measured()
            least, one = (rounding_bound(rule, np.asarray(x), expected, used) for x in (0, 1))
            magnitudes[name] = np.asarray((judgement.bound - least) / (one - least))
    manifest = msgspec.structs.replace(reference.manifest, tolerances=tolerances)
    return replace(reference, manifest=manifest, magnitudes=magnitudes)

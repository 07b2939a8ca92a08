"""A failure as a folder: the reference, what OpenVINO gave, a script and a report to paste."""

import tempfile
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from common.core.arithmetic import Arithmetic
from common.core.cell import Cell
from common.core.environment import Environment
from common.core.files import SCHEMA, read_json, write_atomically, write_json
from common.core.tensors import Array, Arrays, is_float, save_arrays
from common.core.tolerance import Steps
from common.core.verdict import Blame, Finding, Verdict
from common.engines.execution import COMPILED, IR
from common.engines.outcome import Outcome
from common.judge.bounds import as_held
from common.judge.elements import Expectation
from common.reports import bug_report, regression_test, short_script
from common.reports.saved_folders import FILE_NAME
from common.reports.tflite_script import TfliteScript

ACTUAL = "actual.npz"
REPORT = "report.md"
REPRO = Path(__file__).with_name("templates") / "repro.py"


class SavedCell(msgspec.Struct, frozen=True):
    """A cell, by the names of its parts."""

    device: str = "CPU"
    precision: str = "FP32"
    frontend: str = "new"
    isa: str | None = None

    @classmethod
    def of(cls, cell: Cell) -> "SavedCell":
        return cls(cell.device, cell.precision.name, cell.frontend.name, cell.isa)

    def parsed(self) -> Cell:
        return Cell.parse(self.device, self.precision, self.frontend, Cell(), self.isa)


class SavedFailure(msgspec.Struct, frozen=True, kw_only=True):
    """The shape of failure.json."""

    schema: int = SCHEMA
    cell: SavedCell
    environment: Environment
    verdict: Verdict
    blame: Blame | None = None  # none until the experiments have been made


def pack(outcome: Outcome, verdict: Verdict, blame: Blame | None) -> dict[str, bytes]:
    """The folder's files by name, in memory, so that a remote worker can send them home."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        outcome.reference.save(folder)
        save_arrays(folder / ACTUAL, outcome.actual)
        findings, bounds = reported(verdict), _bounds(outcome)
        save_arrays(folder / "bounds.npz", bounds)
        failure = SavedFailure(
            cell=SavedCell.of(outcome.cell),
            environment=outcome.environment,
            verdict=verdict,
            blame=blame,
        )
        write_json(folder / FILE_NAME, failure)
        writer = TfliteScript if outcome.reference.manifest.tflite else short_script.ScriptWriter
        if script := writer(outcome, findings, bounds).text():
            (folder / short_script.FILE_NAME).write_text(script, encoding="utf-8")
        title = bug_report.title(outcome, findings[0])
        if test := regression_test.source(outcome, findings, bounds, title):
            (folder / regression_test.FILE_NAME).write_text(test, encoding="utf-8")
        report = bug_report.report(outcome, verdict, findings, script, blame)
        (folder / REPORT).write_text(report, encoding="utf-8")
        graphs = [
            outcome.folder / IR,
            (outcome.folder / IR).with_suffix(".bin"),
            outcome.folder / COMPILED,
        ]
        extras = [REPRO, *filter(Path.exists, graphs)]
        if outcome.extension and outcome.cell.frontend.extensible:
            extras.append(outcome.extension)
        return {path.name: path.read_bytes() for path in [*folder.iterdir(), *extras]}


def amend(folder: Path, blame: Blame) -> None:
    """Changes nothing else, since the user may have edited the report."""
    write_json(folder / FILE_NAME, read_json(folder / FILE_NAME, dict[str, Any]) | {"blame": blame})
    if (folder / REPORT).is_file():
        text = (folder / REPORT).read_bytes().decode(errors="surrogateescape")
        amended = bug_report.with_blame(text, blame)
        write_atomically(folder / REPORT, amended.encode(errors="surrogateescape"))


def reported(verdict: Verdict) -> list[Finding]:
    """What the report is about: what is new, or else what a witness is there to show."""
    new = [found for found in verdict.findings if not found.known]
    entry = verdict.example.entry if verdict.example else None
    return new or [f for f in verdict.findings if f.known == entry] or list(verdict.findings)


def _bounds(outcome: Outcome) -> Arrays:
    """Each output's tolerance as plain numbers, which is all that repro.py needs of it."""
    reference = outcome.reference
    used = outcome.arithmetic or Arithmetic.foreseen(outcome.cell.precision)
    bounds = {}
    for name, expected in reference.expected.items():
        expectation = Expectation.of(reference, name)
        if is_float(expected) or isinstance(expectation.rule, Steps):
            with np.errstate(all="ignore"):
                bound = _around_the_answer(expectation, outcome.actual.get(name), used)
            if bound is not None:
                bounds[name] = np.nan_to_num(bound, posinf=0).reshape(expected.shape)
    return bounds


def _around_the_answer(
    expectation: Expectation, actual: Array | None, used: Arithmetic
) -> Array | None:
    """A second right answer widens the bound, unless the fault itself would then pass."""
    answer = expectation.values.real.astype(np.float64)
    own = expectation.bound(slice(None), answer, used)
    if own is not None and expectation.truths is not None:
        second = expectation.truths.ravel()
    elif own is None and used.narrowest != "f32":
        own, second = np.zeros(answer.shape), as_held(answer, used)
    else:
        return own
    widened: Array = own + np.nan_to_num(np.abs(second - answer), posinf=0)
    if actual is None or actual.size != answer.size or actual.dtype.kind == "S":
        return widened
    is_wrong = expectation.wrong(actual.ravel(), used)[0]
    would_pass = np.abs(actual.ravel().astype(np.float64) - answer) <= widened
    return np.where(is_wrong & would_pass, own, widened)

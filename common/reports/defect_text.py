"""What the terminal, the manual and the page all say of a defect, before each lays it out."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from common.core.cell import Cell, cell_named
from common.core.results import Results
from common.core.verdict import Example, Shown, Verdict
from common.reports.defects import Defect
from common.reports.recorded import Recorded, releases, symptom
from common.reports.terminal import wrap

MAX_MESSAGE = 300  # letters
_SCAFFOLDING = ("Const", "Identity", "Placeholder")  # ops that every witness has


@dataclass(frozen=True)
class WitnessText:
    """A witness and both engines' answers, with a line for each tensor or remark."""

    source: str  # the package, and where OpenVINO's answer comes from
    given: list[str]
    engine: str  # the one whose answer is right
    right: list[str]
    openvino: list[str]

    @property
    def rows(self) -> list[tuple[str, list[str]]]:
        return [("Given", self.given), (self.engine, self.right), ("OpenVINO", self.openvino)]


def of_case(case: Verdict, run: Results) -> WitnessText:
    assert case.example is not None
    source = f"on {case.op} in {run.cell}, {run.environment.release}"
    return _text(source, case.example, cell_named(run.cell) or Cell(), case.message)


def as_recorded(recorded: Recorded) -> WitnessText | None:
    """None for an entry that has no one witness."""
    found, cell = recorded.witnessed, recorded.cell_for(Cell())
    source = f"on {recorded.host}, as recorded"
    if found is None:
        unknown = ["not recorded; the script prints it"]
        text = WitnessText(source, [recorded.asks], _engine(cell), unknown, [_foreseen(recorded)])
        return text if recorded.asks else None
    source += f" in {found.ran_in}" * bool(found.message)
    text = _text(source, found.example, cell, found.message or _foreseen(recorded))
    if ops := [op for op in found.ops if op not in _SCAFFOLDING]:
        text.given.insert(0, f"a graph of {', '.join(ops)}")
    return text


def witness_of(defect: Defect, runs: Sequence[Results]) -> WitnessText | None:
    """A run's own answers, if one has shown it."""
    if defect.witnesses:
        number, case = min(defect.witnesses.items())
        return of_case(case, runs[number])
    return as_recorded(defect.recorded) if defect.recorded else None


def script_command(recorded: Recorded, cell: Cell, start: Sequence[str]) -> str:
    """`start` are the words that start `defects`."""
    flags = unusual_flags(recorded.cell_for(cell))
    return shlex.join([*start, "--script", recorded.entry.key, *flags])


def unusual_flags(cell: Cell) -> list[str]:
    pairs = zip(cell.flags[::2], cell.flags[1::2], strict=True)
    return [word for flag, value in pairs if value not in Cell().flags for word in (flag, value)]


def facts(defect: Defect) -> list[tuple[str, str]]:
    cause, recorded = defect.cause, defect.recorded
    found = {"Releases": releases(cause.openvino or "")}
    if recorded:
        entry = recorded.entry
        found = {
            "At fault": ", ".join(filter(None, [str(entry.blame), entry.source])),
            "Needs": defect.harm.needs,
            "Cells": recorded.where,
            **found,
            "Repair": recorded.cure,
        }
    return [(name, text) for name, text in found.items() if text]


def lines(defect: Defect, runs: Sequence[Results]) -> Iterator[str]:
    """For a terminal, under a heading."""
    cause = defect.cause
    yield from wrapped(cause.cause + f" To avoid it: {cause.workaround}" * bool(cause.workaround))
    if witness := witness_of(defect, runs):
        yield f"  Witness, {witness.source}:"
        yield from witness_lines(witness)
    said = [f"{name}: {text}." for name, text in facts(defect)]
    yield from wrapped(" ".join([*said, cause.link or ""]))


def witness_lines(witness: WitnessText) -> Iterator[str]:
    for name, texts in witness.rows:
        yield from wrap("; ".join(texts), f"    {name + ':':12}", " " * 16)


def wrapped(text: str) -> list[str]:
    return wrap(text, "  ", "  ")


def _text(source: str, example: Example, cell: Cell, message: str) -> WitnessText:
    given = [*_tensors(example.inputs), *filter(None, [example.settings])]
    right, openvino = _tensors(example.tensorflow), _tensors(example.openvino)
    # Values that are cut short may hide the difference, which the message names.
    if not openvino or any(each.values.endswith("...]") for each in example.openvino):
        openvino.append(shortened(message))
    return WitnessText(source, given or ["nothing"], _engine(cell), right, openvino)


def shortened(message: str) -> str:
    line = " ".join(message.split())
    return line if len(line) <= MAX_MESSAGE else f"{line[: MAX_MESSAGE - 3]}..."


def _engine(cell: Cell) -> str:
    return "TFLite" if cell.frontend.reads_tflite else "TensorFlow"


def _foreseen(recorded: Recorded) -> str:
    """OpenVINO's answer by the entry alone, for a cell or a build that was not at hand."""
    entry = recorded.entry
    stages = [stage for stage in entry.stages if stage != "compare"]
    said = symptom(entry.excused_checks) + f" at {' or '.join(stages)}" * bool(stages)
    return recorded.gives or said + f". {entry.unpredictable}" * bool(entry.unpredictable)


def _tensors(tensors: Sequence[Shown]) -> list[str]:
    return [f"{each.name} = {each.type} {each.values}" for each in tensors]

"""Running the witness of one known failure by itself, for its answers or for its script."""

from dataclasses import dataclass

from msgspec.structs import replace

from common.core.case import Case
from common.core.cell import Cell
from common.core.environment import UNKNOWN_ENVIRONMENT
from common.core.errors import BuildError, MachineError
from common.core.tensors import dtype_name, split_runs
from common.core.traits import traits_of
from common.core.verdict import Finding, Verdict
from common.engines.outcome import Outcome
from common.engines.pipeline import write_program
from common.engines.scratch import emptied
from common.engines.worker import StageFailedError
from common.known import example, witness
from common.reports import failure_folder, witnessed
from common.reports.defect_text import shortened
from common.reports.recorded import Recorded
from common.reports.witnessed import Witnessed
from common.testing.harness import Harness
from common.testing.settings import Settings


@dataclass(frozen=True)
class WitnessRun:
    recorded: Recorded
    case: Case
    outcome: Outcome
    findings: tuple[Finding, ...]  # those that its entry excuses, if it showed
    not_run: str = ""  # why only TensorFlow was asked

    def witnessed(self) -> Witnessed:
        entry, outcome = self.recorded.entry, self.outcome
        actual = outcome.actual if self.findings else {}
        question = example.asked(entry.name, self.case)
        answers = example.answered(question, outcome.reference.expected, actual, self.findings)
        facts = outcome.reference.manifest.facts
        return Witnessed(
            witnessed.digest(entry),
            answers,
            ops=tuple(sorted({op for node in facts for op in node.graph["ops"]})),
            data=_words_for_data(self.case),
            ran_in="" if self.not_run else f"{outcome.cell.name}, {outcome.environment.release}",
            message=shortened("; ".join(map(str, self.findings))),
        )

    def files(self) -> dict[str, bytes]:
        """Those of a failure's folder, which has the scripts."""
        verdict = self.outcome.verdict.with_findings(self.findings or self._foreseen())
        return failure_folder.pack(self.outcome, verdict, self.recorded.entry.blame)

    def _foreseen(self) -> list[Finding]:
        """With no failure to go by, the script checks every output for what the entry records."""
        checks = self.recorded.entry.excused_checks
        outputs = split_runs(self.outcome.reference.expected)[0]
        if not {"dtype", "missing"} & set(checks):
            return [Finding("infer", checks[0], "as recorded")]
        return [
            Finding("compare", check, "as recorded", output.removesuffix(":0"))
            for output in outputs
            for check in checks
        ]


class WitnessRunner:
    def __init__(self) -> None:
        self._harness = Harness(Settings((Cell(),)))
        self._obstacles: dict[Cell, str] = {}

    def close(self) -> None:
        self._harness.pipeline.close()

    def obstacle(self, cell: Cell) -> str:
        """Why the cell cannot run here. Empty if it can."""
        if cell not in self._obstacles:
            try:
                self._harness.pipeline.machine(cell)
                self._obstacles[cell] = ""
            except MachineError as error:
                self._obstacles[cell] = str(error)
        return self._obstacles[cell]

    def run(self, recorded: Recorded, cell: Cell) -> WitnessRun:
        entry, harness = recorded.entry, self._harness
        op, name = harness.op(entry.host), witness.case_name(entry)
        case = next((case for case in op.package.cases_in(cell) if case.name == name), None)
        if case is None:
            raise BuildError(f"{entry.key} has no witness in {entry.host}. Give it one.")
        try:
            reference = op.references.get(case, op.timeout)
            if obstacle := self.obstacle(cell):
                folder = emptied(harness.pipeline.scratch / "run")
                program = write_program(reference, folder, entry.host.parent)
                where = replace(UNKNOWN_ENVIRONMENT, precision_hint=cell.precision.hint)
                unasked = Outcome(
                    Verdict(case.id, case.op, "skipped"), reference, program, cell, where
                )
                return WitnessRun(recorded, case, unasked, (), obstacle)
            timeout = harness.settings.seconds(cell, op.timeout)
            outcome, verdict = op.checker.check(case, reference, cell, timeout)
        except StageFailedError as failure:
            raise BuildError(f"The witness of {entry.key} cannot be built: {failure}") from None
        shown = tuple(found for found in verdict.findings if found.known == entry.name)
        skipped = verdict.message if verdict.status == "skipped" else ""
        return WitnessRun(recorded, case, outcome, shown, skipped)


def _words_for_data(case: Case) -> tuple[str, ...]:
    words = set()
    for array in (array for run in case.runs(0) for array in run.values()):
        words |= {dtype_name(array), *traits_of(array).get("values", ())}
        words |= {"empty"} if not array.size and array.ndim else set()
    return tuple(sorted({*words, case.shapes}))

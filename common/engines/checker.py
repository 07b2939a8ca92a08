"""Takes a case of an op through the pipeline, and judges it by that op's known failures."""

from dataclasses import dataclass, field

import msgspec

from common.core import layout
from common.core.case import Case
from common.core.cell import Cell
from common.core.errors import BuildError
from common.core.reference import Reference
from common.core.verdict import Finding, Verdict
from common.engines.outcome import Outcome
from common.engines.pipeline import Pipeline
from common.engines.worker import StageFailedError
from common.judge import checks
from common.known import damage, example, matcher, witness
from common.known.answers import Answers
from common.known.entries import KnownFailure
from common.known.matcher import Matcher
from common.targets.package import Package
from common.targets.workspace import Target


@dataclass
class Checker:
    pipeline: Pipeline
    target: Target
    package: Package
    answers: Answers = field(default_factory=Answers)  # they hold for the data of seed 0 alone
    _matchers: dict[Cell, Matcher] = field(default_factory=dict)
    _confirmed: dict[tuple[Cell, str, str], bool] = field(default_factory=dict)

    def check(
        self, case: Case, reference: Reference, cell: Cell, timeout: float,
        entries: list[KnownFailure] | None = None,
    ) -> tuple[Outcome, Verdict]:  # fmt: skip
        """Raises StageFailedError for a fault in the op's own package."""
        if not case.tflite:  # TFLite's converter may swap the op for others
            self._require_op(case, reference)
        entries = self.entries(reference, cell, timeout) if entries is None else entries
        rewrites = [rewrite for rewrite in case.rewrites if rewrite.is_due_in(cell)]
        outcome = self.run(reference, cell, timeout, inspect=bool(rewrites))
        if outcome.arithmetic:
            warnings = (rewrite.warning(outcome.layers) for rewrite in rewrites)
            outcome = outcome.amended(warnings=(*outcome.verdict.warnings, *filter(None, warnings)))
        if any("crash" in entry.checks or entry.damages_memory for entry in entries):
            self.pipeline.openvino.replace_workers(cell)
        if len(self.target.ops) > 1 and not layout.is_pattern(self.target.folder):
            outcome = outcome.amended(tf_ops=tuple(sorted(_ops_in(reference) & {*self.target.ops})))
        verdict = self.judge(outcome, entries)
        if own := self.package.witnesses.get(case.id):
            asked = example.asked(own.name, case)
            shown = example.answered(asked, reference.expected, outcome.actual, verdict.findings)
            verdict = msgspec.structs.replace(verdict, example=shown)
        if verdict.green:  # its conversion and outputs are cached; a red case must run again
            self.pipeline.openvino.shared.share()
        return outcome, verdict

    def judge(self, outcome: Outcome, entries: list[KnownFailure]) -> Verdict:
        about = outcome.reference.manifest
        own = self.package.witnesses.get(about.id)
        if own and (own in entries or own.holds_in(outcome.cell, outcome.environment)):
            verdict = _judge_witness(outcome, own, entries)
        else:
            verdict = matcher.judge(outcome.verdict, entries)
        for entry in (entry for entry in entries if entry.damages_memory):
            if entry is own or self.answers.has_stopped(entry, about.id):
                # The record cannot say what such a case gives when it gets through.
                return damage.excuse_any_stop(verdict, entry)
        return self.answers.hold(verdict, entries, outcome.cell, outcome.environment)

    def run(
        self, reference: Reference, cell: Cell, timeout: float, inspect: bool = False
    ) -> Outcome:
        folder = self.package.folder
        explain = checks.explainer(folder, reference)
        try:
            return self.pipeline.run(
                reference, cell, timeout, ops_folder=folder.parent, explain=explain, inspect=inspect
            )
        except BuildError as error:  # in checks.py, or in layercheck itself
            raise StageFailedError(Finding("build", "error", str(error))) from None

    def entries(self, reference: Reference, cell: Cell, timeout: float) -> list[KnownFailure]:
        """Those that cover this graph and hold in this cell."""
        where = self.pipeline.machine(cell).environment
        if cell not in self._matchers:
            as_if_emulated = msgspec.structs.replace(where, emulated=True)
            holding = [e for e in self.package.known_failures if e.holds_in(cell, as_if_emulated)]
            self._matchers[cell] = Matcher(holding)
        try:
            found = [each.entry for each in self._matchers[cell].covering(reference.manifest.facts)]
        except BuildError as error:  # in a predicate
            raise StageFailedError(Finding("build", "error", str(error))) from None
        return [e for e in found if e.holds_in(cell, where) or self._confirms(e, cell, timeout)]

    def _confirms(self, entry: KnownFailure, cell: Cell, timeout: float) -> bool:
        """Whether a real GPU shows the witness of an entry that was recorded under emulation."""
        key, home = (cell, entry.folder, entry.name), entry.host
        if key not in self._confirmed:
            self._confirmed[key] = False
            for case in Package.load(home).cases_in(cell) if (home / "cases.py").is_file() else ():
                if case.name == witness.case_name(entry):
                    reference = self.pipeline.tensorflow.record(home, case, 0, timeout)
                    ops_folder = layout.ops_folder_of(home)
                    outcome = self.pipeline.run(reference, cell, timeout, ops_folder=ops_folder)
                    self._confirmed[key] = _judge_witness(outcome, entry, []).status == "known"
        return self._confirmed[key]

    def _require_op(self, case: Case, reference: Reference) -> None:
        """A Python wrapper may build another op than the one that it is named after."""
        named = [case.attrs["op"]] if self.target.ops and "op" in case.attrs else self.target.ops
        present = _ops_in(reference)
        if named and not present & set(named) & set(self.target.ops):
            raise StageFailedError(
                Finding(
                    "build",
                    "error",
                    f"The graph has {', '.join(sorted(present))}, but the case is for "
                    f"{' or '.join(named)}. Correct builder.py, or `ops` in BUILD.toml.",
                )
            )


def _ops_in(reference: Reference) -> set[str]:
    return {op for node in reference.manifest.facts for op in node.graph["ops"]}


def _judge_witness(outcome: Outcome, entry: KnownFailure, others: list[KnownFailure]) -> Verdict:
    if not Matcher([entry]).covering(outcome.reference.manifest.facts):
        message = (
            f"The witness of {entry.name!r} does not meet that entry's `when`. Correct either."
        )
        raise StageFailedError(Finding("build", "error", message))
    entries = [entry, *(other for other in others if other is not entry)]
    verdict = matcher.judge(outcome.verdict, entries, witnessed=entry)
    return witness.hold_to_pin(verdict, entry, outcome.actual, outcome.arithmetic)

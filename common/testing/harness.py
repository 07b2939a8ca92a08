"""The state that one pytest process shares between its tests."""

import functools
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec
import pytest

from common.blame.packer import Packer
from common.core.case import Case
from common.core.cell import Cell
from common.core.environment import Machine
from common.core.verdict import Verdict
from common.engines.checker import Checker
from common.engines.outcome import Outcome
from common.engines.pipeline import Pipeline
from common.engines.references.store import References
from common.engines.shared_work import SharedWork
from common.engines.worker import StageFailedError
from common.known.answers import Answers, marks_of
from common.known.expectations import Expectations
from common.repairs import second_run
from common.repairs.store import RepairedGraphs
from common.reports.terminal import describe_failure
from common.targets import keys
from common.targets.cache import Cache
from common.targets.package import Package
from common.targets.workspace import Target, load_targets
from common.testing.settings import Settings

HARNESS = pytest.StashKey["Harness"]()
VERDICT = pytest.StashKey[Verdict]()  # on a test item
OUTCOME = pytest.StashKey[Outcome]()

_NO_KERNEL = re.compile("No OpKernel was registered|not in list of allowed values")


@dataclass(frozen=True)
class OpUnderTest:
    target: Target
    references: References
    package: Package
    checker: Checker
    timeout: float  # for TensorFlow, and for the op's own code


class Harness:
    def __init__(self, settings: Settings, pipeline: Pipeline | None = None) -> None:
        self.settings = settings
        self.expectations: Expectations | None = (
            msgspec.convert(settings.expectations, Expectations) if settings.expectations else None
        )
        self._cache = Cache(settings.cache_dir)
        self.pipeline = pipeline or Pipeline(SharedWork(self._cache, settings.build_key))
        self.packer = Packer(self.pipeline)
        if settings.environment:
            self.pipeline.openvino.machines[settings.cells[0]] = Machine(settings.environment, [])
        self._repaired = RepairedGraphs(self.pipeline, self._cache)
        self._ops: dict[tuple[Path, int], OpUnderTest] = {}

    @classmethod
    def of(cls, config: pytest.Config) -> "Harness":
        if HARNESS not in config.stash:
            config.stash[HARNESS] = cls(Settings.of(config))
            config.add_cleanup(config.stash[HARNESS].pipeline.close)
        return config.stash[HARNESS]

    def op(self, folder: Path, seed: int | None = None) -> OpUnderTest:
        seed = self.settings.seed if seed is None else seed
        if (folder, seed) not in self._ops:
            target = load_targets(folder)["test"]
            timeout = self.settings.timeout or target.timeout
            references = References(self.pipeline, self._cache, target, seed, self._tensorflow_key)
            package = Package.load(folder, timeout, quick=self.settings.is_precommit)
            answers = Answers() if seed or self.settings.record_answers else Answers.load(folder)
            checker = Checker(self.pipeline, target, package, answers)
            self._ops[folder, seed] = OpUnderTest(target, references, package, checker, timeout)
        return self._ops[folder, seed]

    def build_references(self, cases: Mapping[Path, Sequence[Case]]) -> None:
        """Passes over the ops that another worker is building, and waits for those at the end."""
        waiting = [self.op(folder) for folder in cases]
        for wait in (False, True):
            waiting = [
                op
                for op in waiting
                if not op.references.build(cases[op.target.folder], op.timeout, wait)
            ]

    def release_tensorflow(self) -> None:
        """Frees TensorFlow's memory. Where repairs will need it, its slow imports are kept."""
        if any(map(second_run.may_run_in, self.settings.cells)) and not self.expectations:
            self.pipeline.tensorflow.shrink()
        else:
            self.pipeline.tensorflow.close()

    def check(self, item: pytest.Item, case: Case, cell: Cell) -> None:
        """Runs one case of the op that the test belongs to, and ends the test with its verdict."""
        op = self.op(item.path.parent)
        try:
            item.stash[OUTCOME], verdict = self._check(op, case, cell)
        except StageFailedError as failure:
            verdict = failure.verdict(case.id, case.op)
            if cell.frontend.last_release and _NO_KERNEL.search(verdict.message):
                reason = "Model Optimizer's TensorFlow is older, and has no kernel for this type"
                verdict = Verdict(case.id, case.op, "skipped", message=reason)
        conclude(item, verdict, cell)

    def _check(self, op: OpUnderTest, case: Case, cell: Cell) -> tuple[Outcome, Verdict]:
        reference, settings = op.references.get(case, op.timeout), self.settings
        timeout = settings.seconds(cell, op.target.timeout)
        # If this case is an entry's witness, that entry's `gives` stands in for answers.json.
        own = op.package.witnesses.get(case.id)
        covering = op.checker.entries(reference, cell, timeout)
        entries = [entry for entry in covering if entry is not own]
        if settings.seed and any(entry.takes_any_values for entry in entries):
            # Only the data of seed 0 has recorded answers, so that must vouch for the case too.
            first = self.op(op.target.folder, seed=0)
            recorded = first.references.get(case, op.timeout)
            outcome, verdict = first.checker.check(case, recorded, cell, timeout)
            if not verdict.green:
                return outcome, verdict
        outcome, verdict = op.checker.check(case, reference, cell, timeout, covering)
        if self.expectations is None:  # a team's gate is on their build, and not on our repairs
            outcome, verdict = second_run.check(
                op.checker, self._repaired, outcome, verdict, covering, timeout
            )
        if (
            verdict.green
            and verdict.checked
            and (settings.record_answers or settings.require_answers)
        ):
            marks = marks_of(verdict, entries)
            if settings.record_answers:
                return outcome, msgspec.structs.replace(verdict, marks=marks)
            return outcome, op.checker.answers.require(verdict, marks, cell, outcome.environment)
        return outcome, verdict

    @functools.cached_property
    def _tensorflow_key(self) -> str:
        return keys.tensorflow_side(self._cache)


def conclude(item: pytest.Item, verdict: Verdict, cell: Cell) -> None:
    """Keeps a verdict for the reports, and says the same in pytest's terms."""
    item.stash[VERDICT] = verdict
    if verdict.status == "skipped":
        pytest.skip(verdict.message)
    if verdict.status == "known":
        reason = "; ".join(cause.cause for cause in verdict.causes)
        raise pytest.xfail.Exception(reason, pytrace=False)  # a traceback is slow, and never shown
    if not verdict.green:
        pytest.fail(describe_failure(verdict, cell.name), pytrace=False)

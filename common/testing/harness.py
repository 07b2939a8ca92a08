"""The state that one pytest process shares between its tests."""

from dataclasses import dataclass
from pathlib import Path

import pytest

from common.core import known, package
from common.core.case import Case
from common.core.cell import Cell
from common.core.verdict import Machine, Verdict
from common.engines.pipeline import Outcome, Pipeline
from common.engines.references import References
from common.engines.worker import StageFailedError
from common.reports.terminal import describe_failure
from common.targets.cache import Cache
from common.targets.workspace import Target, load_targets
from common.testing.settings import Settings

HARNESS = pytest.StashKey["Harness"]()
VERDICT = pytest.StashKey[Verdict]()  # on a test item
OUTCOME = pytest.StashKey[Outcome]()


@dataclass(frozen=True)
class Op:
    target: Target
    references: References
    package: package.Package


class Harness:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.pipeline = Pipeline()
        if settings.environment:
            self.pipeline.machines[settings.cells[0]] = Machine(settings.environment, [])
        self._cache = Cache(settings.cache_dir)
        self._ops: dict[Path, Op] = {}

    @classmethod
    def of(cls, config: pytest.Config) -> "Harness":
        if HARNESS not in config.stash:
            config.stash[HARNESS] = cls(Settings.of(config))
            config.add_cleanup(config.stash[HARNESS].pipeline.close)
        return config.stash[HARNESS]

    def op(self, folder: Path) -> Op:
        if folder not in self._ops:
            target = load_targets(folder)["test"]
            references = References(self.pipeline, self._cache, target, self.settings.seed)
            self._ops[folder] = Op(target, references, package.Package.load(folder))
        return self._ops[folder]

    def timeout(self, op: Op, cell: Cell) -> float:
        return self.settings.seconds(cell, op.target.timeout)

    def check(self, item: pytest.Item, case: Case, cell: Cell) -> None:
        """Runs one case of the op that the test belongs to, and ends the test with its verdict."""
        op = self.op(item.path.parent)
        try:
            reference = op.references.get(case, op.target.timeout)
        except StageFailedError as failure:
            verdict = failure.verdict(case.id, case.op)
        else:
            outcome = item.stash[OUTCOME] = self.pipeline.run(
                reference,
                cell,
                self.timeout(op, cell),
                ops_folder=op.target.folder.parent,
                explain=package.explainer(op.target.folder, case, self.settings.seed),
            )
            entries = [
                e for e in op.package.known_failures if e.holds_in(cell, outcome.environment)
            ]
            verdict = known.judge(outcome.verdict, entries)
            if known.may_crash(case.id, entries):
                self.pipeline.replace_openvino()
        conclude(item, verdict, cell)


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

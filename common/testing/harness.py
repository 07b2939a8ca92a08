"""The state that one pytest process shares between its tests."""

import functools
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import pytest

from common.core.case import Case
from common.core.cell import Cell
from common.core.package import Package
from common.core.verdict import Machine, Verdict
from common.engines.checker import Checker
from common.engines.pipeline import Outcome, Pipeline
from common.engines.references import References
from common.engines.shared_work import SharedWork
from common.engines.worker import StageFailedError
from common.reports.terminal import describe_failure
from common.targets import keys
from common.targets.cache import Cache
from common.targets.workspace import Target, load_targets
from common.testing.settings import Settings

HARNESS = pytest.StashKey["Harness"]()
VERDICT = pytest.StashKey[Verdict]()  # on a test item
OUTCOME = pytest.StashKey[Outcome]()

_NO_KERNEL = re.compile("No OpKernel was registered|not in list of allowed values")


@dataclass(frozen=True)
class Op:
    target: Target
    references: References
    package: Package
    checker: Checker
    timeout: float  # for TensorFlow, and for the op's own code


class Harness:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._cache = Cache(settings.cache_dir)
        build_key = settings.build_key
        self.pipeline = Pipeline(SharedWork(self._cache, build_key) if build_key else None)
        if settings.environment:
            self.pipeline.machines[settings.cells[0]] = Machine(settings.environment, [])
        self._ops: dict[Path, Op] = {}

    @classmethod
    def of(cls, config: pytest.Config) -> "Harness":
        if HARNESS not in config.stash:
            config.stash[HARNESS] = cls(Settings.of(config))
            config.add_cleanup(config.stash[HARNESS].pipeline.close)
        return config.stash[HARNESS]

    def op(self, folder: Path) -> Op:
        if folder not in self._ops:
            target, seed = load_targets(folder)["test"], self.settings.seed
            timeout = self.settings.timeout or target.timeout
            references = References(self.pipeline, self._cache, target, seed, self._tensorflow_key)
            package = Package.load(folder, timeout)
            checker = Checker(self.pipeline, target, package)
            self._ops[folder] = Op(target, references, package, checker, timeout)
        return self._ops[folder]

    def build_references(self, cases: Mapping[Path, Sequence[Case]]) -> None:
        """Passes over the ops that another worker is building, and waits for those at the end."""
        waiting = [self.op(folder) for folder in cases]
        for wait in (False, True):
            waiting = [
                op
                for op in waiting
                if not op.references.build(cases[op.target.folder], op.timeout, wait)
            ]

    def check(self, item: pytest.Item, case: Case, cell: Cell) -> None:
        """Runs one case of the op that the test belongs to, and ends the test with its verdict."""
        op = self.op(item.path.parent)
        try:
            reference = op.references.get(case, op.timeout)
            timeout = self.settings.seconds(cell, op.target.timeout)
            item.stash[OUTCOME], verdict = op.checker.check(case, reference, cell, timeout)
        except StageFailedError as failure:
            verdict = failure.verdict(case.id, case.op)
            if cell.frontend == "legacy" and _NO_KERNEL.search(verdict.message):
                reason = "Model Optimizer's TensorFlow is older, and has no kernel for this type"
                verdict = Verdict(case.id, case.op, "skipped", message=reason)
        conclude(item, verdict, cell)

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

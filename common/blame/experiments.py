"""The experiments that can be made on one failure, and what each of them shows."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import msgspec
import numpy as np

from common.blame import switch, trace
from common.blame.protocol import STAGE_OF, Obstacle, RunOpByOp, Stepped
from common.blame.trace import Snapshot, Trace
from common.core.arithmetic import Arithmetic
from common.core.errors import InternalError
from common.core.reference import Reference
from common.core.tensors import Array, Arrays, is_float, join_runs, split_name
from common.core.verdict import Check, Finding
from common.engines.execution import Execution
from common.engines.outcome import Outcome
from common.engines.pipeline import Pipeline, write_calls
from common.engines.protocol import Watch
from common.engines.scratch import emptied
from common.engines.worker import StageFailedError

ALIKE = 1e-3  # two wrong floats that are this near are the same wrong answer


def open_laboratory() -> Pipeline:
    """A pipeline whose workers have the switch loaded, if it can be built."""
    pipeline = Pipeline()
    library = switch.build(pipeline.scratch)
    pipeline.openvino.preload = [str(library)] if library else []
    return pipeline


@dataclass(frozen=True)
class SnapshotRun:
    """What came of running a snapshot one op at a time."""

    snapshot: Snapshot
    obstacle: Obstacle | None = None
    message: str = ""
    actual: Arrays = field(default_factory=dict)
    wrong: bool = False  # in a check that the failure is about; after a refusal, in any
    stepped: Stepped = field(default_factory=Stepped)

    @property
    def right(self) -> bool:
        return not (self.obstacle or self.wrong)


@dataclass
class Experiments:
    laboratory: Pipeline
    failed: Outcome
    findings: Sequence[Finding]  # those to explain; the case may have others too
    timeout: float
    ops_folder: Path | None
    values_count: bool = True  # if not, any answer is as good as the right one

    @property
    def stopped(self) -> bool:
        """Whether the failure is a refusal, a crash or a hang."""
        return self.findings[0].stage != "compare"

    def traced(self) -> Trace | None:
        """None if it does not fail again in the same way."""
        # OpenVINO 2024 can number only 1,000 graphs in one process.
        self.laboratory.openvino.replace_workers(self.failed.cell)
        watch = Watch(str(emptied(self.laboratory.scratch / "trace")), trace.VARIABLES)
        again = self._run(self.failed.reference, watch)
        if not self._shows_fault(again):
            return None
        old, new = self.findings[0], again.verdict.findings[0]
        is_another_error = old.check == new.check == "error" and old.signature != new.signature
        if old.stage != new.stage or is_another_error:
            return None
        kept = again.folder.rename(Path(watch.folder, "run"))  # the next run would empty it
        return Trace.read(watch, kept)

    def is_cured_without(self, change: switch.ActivePass) -> bool:
        """Twice, since a fault that reads stray memory may pass by chance."""
        watch = Watch(str(self.laboratory.scratch / "trace/skip"), {switch.SKIP: change.spelling})
        runs = (self._run(self.failed.reference, watch) for _ in range(2))
        return not any(map(self._shows_fault, runs))

    def is_cured_without_extension(self) -> bool:
        reference = self.failed.reference
        if not reference.manifest.extension:
            return False
        manifest = msgspec.structs.replace(reference.manifest, extension=None)
        return not self._shows_fault(self._run(replace(reference, manifest=manifest)))

    def step(
        self, snapshot: Snapshot, on_plugin: bool = False, isa: str | None = None
    ) -> SnapshotRun:
        failed, folder = self.failed, emptied(self.laboratory.scratch / "step")
        calls = list(map(str, write_calls(failed.reference, folder)))
        job = RunOpByOp(failed.program, str(snapshot.xml), calls, str(folder), on_plugin)
        cell = replace(failed.cell, isa=isa or failed.cell.isa)
        worker = self.laboratory.openvino.worker(cell, failed.program.strings)
        try:
            stepped = worker.do(job, STAGE_OF["unreadable"], self.timeout)
        except StageFailedError as failure:
            obstacle = next(o for o, stage in STAGE_OF.items() if stage == failure.finding.stage)
            if obstacle == "invalid" and failure.finding.check != "error":
                obstacle = "reference"  # a crash says nothing against the operands
            return SnapshotRun(snapshot, obstacle, str(failure))
        except InternalError as error:  # a tensor that Python cannot hold
            return SnapshotRun(snapshot, "unreadable", str(error))
        actual = join_runs([Execution(folder).outputs(call) for call in range(len(calls))])
        used = failed.arithmetic or Arithmetic.foreseen(failed.cell.precision)
        judged = replace(failed, arithmetic=used).answered(actual, self.ops_folder)
        return SnapshotRun(
            snapshot, actual=actual, wrong=self._shows_fault(judged), stepped=stepped
        )

    def has_special_values(self) -> bool:
        """Whether the fault is in values, and the data has NaN or infinity."""
        floats = filter(is_float, self.failed.reference.operands().values())
        is_special = any(not np.isfinite(array).all() for array in floats)
        return is_special and all(found.check == "values" for found in self.findings)

    def are_alike(self, one: Arrays, other: Arrays) -> bool:
        """Whether these are the same answers, as far as the failure is about them."""
        checks = {(found.output, found.check) for found in self.findings}
        for name in self.failed.reference.expected:
            output = split_name(name)[0].removesuffix(":0")
            asked = {check for about, check in checks if about == output}
            if (asked or self.stopped) and not _are_alike(one.get(name), other.get(name), asked):
                return False
        return True

    def _run(self, reference: Reference, watch: Watch | None = None) -> Outcome:
        runner, failed = self.laboratory.openvino, self.failed
        runner.watch = watch
        try:
            return self.laboratory.run(
                reference, failed.cell, self.timeout,
                ops_folder=self.ops_folder, foreign=failed.program.foreign,
            )  # fmt: skip
        finally:
            runner.watch = None

    def _shows_fault(self, outcome: Outcome) -> bool:
        """Or another that would hide it. Those that the case has beside it do not count."""
        aside = {(found.output, found.check) for found in self.failed.verdict.findings}
        aside -= {(found.output, found.check) for found in self.findings}
        return any(
            found.stage != "compare"
            or (self.values_count and (found.output, found.check) not in aside)
            for found in outcome.verdict.findings
        )


def _are_alike(one: Array | None, other: Array | None, checks: set[Check]) -> bool:
    if one is None or other is None:
        return one is other
    if checks == {"dtype"}:
        return bool(one.dtype == other.dtype)
    if one.shape != other.shape or (checks and "values" not in checks):
        return one.shape == other.shape
    if not (is_float(one) and is_float(other)):
        return np.array_equal(one, other)
    with np.errstate(all="ignore"):
        first, second = one.astype(np.float64), other.astype(np.float64)
        floor = ALIKE**2 * np.abs(first[np.isfinite(first)]).max(initial=0)
        return np.allclose(first, second, ALIKE, floor, equal_nan=True)

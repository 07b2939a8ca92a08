"""Has TensorFlow, in a worker, answer the cases of ops."""

import functools
import json
from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

from common.core import tflite_forms
from common.core.case import Case
from common.core.errors import BuildError
from common.core.loading import blaming
from common.core.reference import GRAPH, INPUTS, Reference
from common.core.tensors import Arrays, join_runs, load_arrays, save_arrays, split_runs
from common.core.verdict import Finding, Verdict
from common.engines.protocol import Job
from common.engines.references.jobs import (
    ANSWERED,
    OPERANDS,
    CaseFiles,
    Count,
    Record,
    RecordOutputs,
    RecordReply,
)
from common.engines.scratch import blaming_a_full_disk, emptied
from common.engines.worker import StageFailedError, Worker, tensorflow_worker

T = TypeVar("T")

DRAWS = 6  # of a case's data, until its bound can tell the answer from zeros


class CaseSkippedError(StageFailedError):
    """There is no reference for this case in this cell, and nothing is at fault."""

    def __init__(self, reason: str) -> None:
        super().__init__(Finding("reference", "error", reason))

    def verdict(self, case_id: str, op: str) -> Verdict:
        return Verdict(case_id, op, "skipped", message=self.finding.message)


class ReferenceWriter:
    def __init__(self, scratch: Path) -> None:
        self._scratch = scratch

    def close(self) -> None:
        """Gives TensorFlow's memory back. A later call starts it again."""
        if "_worker" in vars(self):
            self._worker.close()

    def shrink(self) -> None:
        """Gives back all but the memory of its imports."""
        if "_worker" in vars(self):
            self._worker.replace()

    def record(self, op_folder: Path, case: Case, seed: int, timeout: float) -> Reference:
        """Raises StageFailedError when the builder or TensorFlow refuses the case."""
        return Reference.load(self.record_to_folder(op_folder, case, seed, timeout))

    def record_to_folder(self, op_folder: Path, case: Case, seed: int, timeout: float) -> Path:
        for attempt in range(DRAWS if callable(case.operands) else 1):
            files = self._draw(op_folder, case, seed, attempt, timeout)
            if not self._record(files, case, timeout).accepts_zeros:
                return Path(files.folder)
        if case.tflite in tflite_forms.QUANTISED:  # whose data was not chosen with steps in mind
            raise CaseSkippedError("its answer is lost in the steps, so zeros would pass too")
        return Path(files.folder)

    def answer(self, op_folder: Path, case: Case, timeout: float) -> Arrays:
        """TensorFlow's outputs alone, which cost far less than a reference. Empty if it refuses."""
        files = self._draw(op_folder, case, 0, 0, timeout)
        self._worker.do(RecordOutputs(files), "build", timeout)
        return load_arrays(Path(files.folder, ANSWERED))

    def count(self, reference: Reference, ops: Sequence[str], timeout: float) -> dict[str, int]:
        """How many `trips` its loops make, and how many `operands` and `outputs` these ops list."""
        folder = emptied(self._scratch / "count")
        (folder / GRAPH).write_bytes(reference.graph)
        save_arrays(folder / INPUTS, reference.inputs)
        job = Count(str(folder), list(ops), list(split_runs(reference.expected)[0]))
        return self._worker.do(job, "reference", timeout)

    def do(self, job: Job[T], timeout: float) -> T:
        """Any other work on an op's graph."""
        return self._worker.do(job, "build", timeout)

    def _record(self, files: CaseFiles, case: Case, timeout: float) -> RecordReply:
        try:
            with blaming_a_full_disk(self._scratch):
                recorded = self._worker.do(Record(files), "build", timeout)
        except StageFailedError as failure:
            found = failure.finding
            if case.tflite and found.stage == "reference" and found.check == "crash":
                raise CaseSkippedError(
                    f"TFLite's converter or interpreter {found.message}"
                ) from None
            raise
        if recorded.inexpressible:
            raise CaseSkippedError(recorded.inexpressible)
        return recorded

    @functools.cached_property
    def _worker(self) -> Worker:
        log = self._scratch / "tensorflow.log"
        modules = ("tf_without_keras", "tf_cases")
        return tensorflow_worker(log, [f"common.engines.references.{name}" for name in modules])

    def _draw(
        self, op_folder: Path, case: Case, seed: int, attempt: int, timeout: float
    ) -> CaseFiles:
        folder = emptied(self._scratch / "record")
        try:
            with blaming(op_folder / "cases.py", timeout):
                runs = case.runs(seed, attempt)
                attrs = json.loads(json.dumps(case.attrs, allow_nan=False))
        except BuildError as error:
            raise StageFailedError(Finding("build", "error", str(error))) from None
        save_arrays(folder / OPERANDS, join_runs(runs))
        fields = {k: v for k, v in vars(case).items() if k not in ("operands", "later", "id")}
        return CaseFiles(str(folder), str(op_folder), fields | {"attrs": attrs})

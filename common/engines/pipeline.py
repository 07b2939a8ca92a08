"""The one way from a case to a verdict. Tests, upstream files, replay, explore and bench use it."""

import importlib.util
import json
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import msgspec

from common.core.arithmetic import Arithmetic
from common.core.case import Case
from common.core.cell import Cell
from common.core.environment import Machine
from common.core.errors import BuildError, InternalError, MachineError
from common.core.frontend import Frontend
from common.core.layout import package_folder
from common.core.loading import blaming
from common.core.oldest import TOO_OLD
from common.core.reference import GRAPH, INPUTS, MANIFEST, Reference
from common.core.tensors import Arrays, join_runs, load_arrays, save_arrays, split_runs
from common.core.verdict import Finding, Verdict
from common.engines.outcome import Outcome
from common.engines.protocol import (
    ACTUAL,
    ANSWERED,
    IR,
    LAYERS,
    OPERANDS,
    USED,
    Convert,
    Count,
    Infer,
    Record,
)
from common.engines.shared_work import Product, SharedWork
from common.engines.worker import STARTUP_SECONDS, StageFailedError, Worker, tensorflow_worker
from common.judge.compare import Explain

NO_TOKENIZERS = "string ops need an openvino-tokenizers that matches this OpenVINO"
DRAWS = 6  # of a case's data, until its bound can tell the answer from zeros
CONVERT, INFER = "common.engines.frontends.new:convert", "common.engines.ov_run:infer"
ANSWER, COUNT = (
    "common.engines.references.tf_record:answer",
    "common.engines.references.tf_counts:count",
)


class Pipeline:
    """Owns the workers and a scratch folder."""

    def __init__(self, shared: SharedWork | None = None) -> None:
        self._scratch = tempfile.TemporaryDirectory(prefix="layercheck-")
        self.scratch = Path(self._scratch.name)
        self._shared = shared
        self._unshared: dict[str, Product] = {}  # of the last run
        self._tensorflow = tensorflow_worker(
            self.scratch / "tensorflow.log", ["common.engines.references.tf_record"]
        )
        self._openvino: dict[tuple[str | None, ...], Worker] = {}
        self.machines: dict[Cell, Machine] = {}

    def __enter__(self) -> "Pipeline":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        for worker in (self._tensorflow, *self._openvino.values()):
            worker.close()
        self._scratch.cleanup()

    def machine(self, cell: Cell) -> Machine:
        """What the cell runs on. A device that cannot work raises here, once."""
        if cell not in self.machines:
            require_frontend(cell.frontend)
            describer = self._worker(cell, "common.engines.ov_describe")
            try:
                self.machines[cell] = describer.call(
                    "common.engines.ov_describe:describe", cell, Machine, "compile", STARTUP_SECONDS
                )
            except InternalError as error:
                raise MachineError(f"Cannot use {cell.device}: {error}") from None
            except StageFailedError as failure:
                if TOO_OLD in str(failure):
                    raise MachineError(f"{failure}. Install a newer one.") from None
                fix = "See docs/gpu.md." if cell.device_kind == "GPU" else "Check the install."
                if cell.precision.needs:
                    fix = "See docs/comparison.md."
                raise MachineError(f"Cannot use {cell.device}: {failure}. {fix}") from None
            finally:
                describer.close()
        return self.machines[cell]

    def record(self, op_folder: Path, case: Case, seed: int, timeout: float) -> Reference:
        """Has TensorFlow answer a case. Raises StageFailedError when it cannot."""
        return Reference.load(self.record_to_folder(op_folder, case, seed, timeout))

    def record_to_folder(self, op_folder: Path, case: Case, seed: int, timeout: float) -> Path:
        if importlib.util.find_spec("tensorflow") is None:
            raise MachineError("TensorFlow writes the references. Run: pip install tensorflow")
        for attempt in range(DRAWS if callable(case.operands) else 1):
            request = self._question(op_folder, case, seed, attempt, timeout)
            try:
                if self._tensorflow.call(
                    "common.engines.references.tf_record:record", request, bool, "build", timeout
                ):
                    break
            except StageFailedError:
                self._require_space()
                raise
        return Path(request.folder)

    def answer(self, op_folder: Path, case: Case, timeout: float) -> Arrays:
        """TensorFlow's outputs alone, which cost far less than a reference. Empty if it refuses."""
        request = self._question(op_folder, case, 0, 0, timeout)
        self._tensorflow.call(ANSWER, request, type(None), "build", timeout)
        return load_arrays(Path(request.folder, ANSWERED))

    def _question(
        self, op_folder: Path, case: Case, seed: int, attempt: int, timeout: float
    ) -> Record:
        folder = self._fresh("record")
        try:
            with blaming(op_folder / "cases.py", timeout):
                runs = case.runs(seed, attempt)
                attrs = json.loads(json.dumps(case.attrs, allow_nan=False))
        except BuildError as error:
            raise StageFailedError(Finding("build", "error", str(error))) from None
        save_arrays(folder / OPERANDS, join_runs(runs))
        fields = {k: v for k, v in vars(case).items() if k not in ("operands", "later", "id")}
        return Record(str(folder), str(op_folder), fields | {"attrs": attrs})

    def count(self, reference: Reference, ops: Sequence[str], timeout: float) -> dict[str, int]:
        """How many `trips` its loops make, and how many `operands` and `outputs` these ops list."""
        folder = self._fresh("count")
        (folder / GRAPH).write_bytes(reference.graph)
        save_arrays(folder / INPUTS, reference.inputs)
        request = Count(str(folder), list(ops), list(split_runs(reference.expected)[0]))
        return self._tensorflow.call(COUNT, request, dict[str, int], "reference", timeout)

    def release_tensorflow(self) -> None:
        """Gives its memory back once the references are built."""
        self._tensorflow.close()

    def replace_openvino(self, cell: Cell) -> None:
        """For after a case that is known to crash: when it does not, it may have hurt the heap."""
        for strings in (False, True):
            self._runner(cell, strings).replace()

    def warm_up(self, cell: Cell, strings: bool = False) -> None:
        """Starts the workers that the cell will need, so that their imports overlap with ours."""
        self._converter(cell, strings).start()
        if cell not in self.machines:
            self._worker(cell, "common.engines.ov_describe").start()

    def run(
        self,
        reference: Reference,
        cell: Cell,
        timeout: float,
        *,
        ops_folder: Path | None = None,
        explain: Explain | None = None,
        foreign: bool = False,
        inspect: bool = False,
    ) -> Outcome:
        environment, manifest = self.machine(cell).environment, reference.manifest
        started, folder = time.monotonic(), self._fresh("run")
        self._unshared.clear()
        extension = None
        if ops_folder and manifest.extension:
            extension = package_folder(ops_folder, manifest.extension) / "extension.py"
        verdict = Verdict(manifest.id, manifest.op, "skipped", dtype=manifest.dtype)
        outcome = Outcome(verdict, reference, cell, environment, {}, None, folder, extension)
        if manifest.strings and cell.frontend.extensible and environment.tokenizers is None:
            return outcome.amended(message=NO_TOKENIZERS)
        try:
            self._convert(folder, reference, cell, timeout, extension, foreign)
            used = self._infer(folder, reference, cell, timeout, inspect)
        except StageFailedError as failure:
            self._require_space()
            outcome = outcome.with_findings([failure.finding])
        except InternalError:
            self._require_space()
            raise
        else:
            layers = json.loads((folder / LAYERS).read_bytes()) if inspect else ()
            outcome = replace(outcome, arithmetic=used, layers=layers)
            outcome = outcome.answered(load_arrays(folder / ACTUAL), ops_folder, explain)
        return outcome.amended(seconds=round(time.monotonic() - started, 3))

    def share_work(self) -> None:
        """Caches the last run's conversion and inference. Not for a red case, which must rerun."""
        while self._shared and self._unshared:
            self._shared.put(*self._unshared.popitem())

    def _convert(
        self, folder: Path, reference: Reference, cell: Cell, timeout: float,
        extension: Path | None, foreign: bool,
    ) -> None:  # fmt: skip
        """Leaves the cell's IR in the folder, or raises StageFailedError."""
        (folder / GRAPH).write_bytes(reference.graph)
        (folder / MANIFEST).write_bytes(msgspec.json.encode(reference.manifest))
        key = self._shared.conversion_key(reference, cell.frontend) if self._shared else None
        own = "FP16" if cell.precision.compressed else "FP32"
        irs = {each: f"{each}.xml" for each in ("FP32", "FP16") if key or each == own}
        ops_folder = str(extension.parents[1]) if extension else None
        request = Convert(str(folder), cell.frontend, irs, ops_folder, foreign)
        converter = self._converter(cell, reference.manifest.strings)
        self._once(
            key,
            [folder / f"{each}.{suffix}" for each in irs for suffix in ("xml", "bin")],
            lambda: converter.call(CONVERT, request, type(None), "convert", timeout),
        )
        for path in (folder / IR, (folder / IR).with_suffix(".bin")):
            path.with_stem(own).rename(path)

    def _infer(
        self, folder: Path, reference: Reference, cell: Cell, timeout: float, inspect: bool
    ) -> Arithmetic:
        """Leaves OpenVINO's outputs in the folder, or raises StageFailedError."""
        save_arrays(folder / INPUTS, reference.inputs)
        where = self.machine(cell).environment
        shared = None if inspect else self._shared
        key = shared.inference_key(folder, reference, where) if shared else None
        request = Infer(str(folder), cell, list(split_runs(reference.expected)[0]), inspect)
        runner = self._runner(cell, reference.manifest.strings)
        self._once(
            key,
            [folder / ACTUAL, folder / USED],
            # Reading the IR back still counts as converting.
            lambda: runner.call(INFER, request, type(None), "convert", timeout),
        )
        used = msgspec.json.decode((folder / USED).read_bytes(), type=Arithmetic)
        return used.asked_as(cell.precision)

    def _once(self, key: str | None, files: list[Path], step: Callable[[], None]) -> None:
        """Takes a step that writes these files, unless its product is in the cache."""
        if self._shared and key and (earlier := self._shared.get(key)):
            if earlier.failure:
                raise StageFailedError(earlier.failure)
            for path in files:
                path.write_bytes(earlier.files[path.name])
            return
        try:
            step()
        except StageFailedError as failure:
            if key:
                self._unshared[key] = Product(failure=failure.finding)
            raise
        if key:
            self._unshared[key] = Product({path.name: path.read_bytes() for path in files})

    def _converter(self, cell: Cell, strings: bool) -> Worker:
        if (
            cell.frontend.loads_tensorflow
        ):  # apart, so that it starts only for a graph not yet converted
            return self._worker(cell, "common.engines.ov_run", "common.engines.frontends.legacy")
        return self._runner(cell, strings)

    def _runner(self, cell: Cell, strings: bool) -> Worker:
        # Importing the tokenizers replaces conversion rules for the whole process, Equal's among
        # them. String graphs get their own worker, so that no verdict depends on what ran before.
        tokenizers = ["openvino_tokenizers"] * (strings and cell.frontend.extensible)
        return self._worker(
            cell, "common.engines.ov_run", "common.engines.frontends.new", *tokenizers
        )

    def _worker(self, cell: Cell, *imports: str) -> Worker:
        key = (cell.isa, *imports)
        if key not in self._openvino:
            log = self.scratch / f"openvino-{len(self._openvino)}.log"
            self._openvino[key] = Worker(log, list(imports), cell.isa_variables)
        return self._openvino[key]

    def _fresh(self, name: str) -> Path:
        folder = self.scratch / name
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        return folder

    def _require_space(self) -> None:
        """A full disk must not pass for a fault in an engine."""
        if shutil.disk_usage(self.scratch).free < 1 << 20:
            raise MachineError(f"The disk under {self.scratch} is full. Free it, or set TMPDIR.")


def require_frontend(frontend: Frontend) -> None:
    openvino = importlib.util.find_spec("openvino")
    if openvino is None:
        raise MachineError("OpenVINO is not installed here. Run: pip install openvino")
    folders = openvino.submodule_search_locations or []
    if frontend.last_release and not any(Path(f, "tools", "mo").is_dir() for f in folders):
        too_new = f", which needs Python 3.10 to 3.12, not 3.{sys.version_info.minor}"
        raise MachineError(
            "This environment has no legacy frontend. It comes with openvino-dev 2024.6.0"
            f"{too_new if sys.version_info >= (3, 13) else ''}. "
            "The Nox sessions install it; or use the new frontend."
        )

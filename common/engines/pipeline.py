"""The one way from a case to a verdict. Tests, upstream files, replay, explore and bench use it."""

import importlib.util
import json
import shutil
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from common.core import package
from common.core.case import Case
from common.core.cell import Cell
from common.core.compare import Explain, compare
from common.core.errors import MachineError
from common.core.reference import Reference
from common.core.tensors import Arrays, load_arrays, save_arrays
from common.core.verdict import Arithmetic, Environment, Finding, Machine, Verdict
from common.engines.protocol import ACTUAL, OPERANDS, Record, Run
from common.engines.worker import STARTUP_SECONDS, StageFailedError, Worker

NO_TOKENIZERS = "string ops need an openvino-tokenizers that matches this OpenVINO"


@dataclass(frozen=True)
class Outcome:
    """A verdict that no known failure has been applied to, with the data behind it."""

    verdict: Verdict
    reference: Reference
    cell: Cell
    environment: Environment
    actual: Arrays
    arithmetic: Arithmetic | None
    folder: Path  # holds the IR, until the pipeline's next run
    extension: Path | None  # the file that it was converted with


class Pipeline:
    """Owns the workers and a scratch folder."""

    def __init__(self) -> None:
        self._scratch = tempfile.TemporaryDirectory(prefix="layercheck-")
        self.scratch = Path(self._scratch.name)
        self._tensorflow = Worker(self.scratch / "tensorflow.log", ["common.engines.tf_record"])
        self._describer = Worker(self.scratch / "describe.log", ["common.engines.ov_describe"])
        self._openvino: dict[tuple[str, bool], Worker] = {}
        self.machines: dict[Cell, Machine] = {}

    def __enter__(self) -> "Pipeline":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        for worker in (self._tensorflow, self._describer, *self._openvino.values()):
            worker.close()
        self._scratch.cleanup()

    def machine(self, cell: Cell) -> Machine:
        """What the cell runs on. A device that cannot work raises here, once."""
        if cell not in self.machines:
            require_frontend(cell.frontend)
            try:
                self.machines[cell] = self._describer.call(
                    "common.engines.ov_describe:describe", cell, Machine, "compile", STARTUP_SECONDS
                )
            except StageFailedError as failure:
                fix = "See docs/gpu.md." if cell.device_kind == "GPU" else "Reinstall OpenVINO."
                raise MachineError(f"Cannot use {cell.device}: {failure}. {fix}") from None
            finally:
                self._describer.close()
        return self.machines[cell]

    def record(self, op_folder: Path, case: Case, seed: int, timeout: float) -> Reference:
        """Has TensorFlow answer a case. Raises StageFailedError when it cannot."""
        if importlib.util.find_spec("tensorflow") is None:
            raise MachineError("TensorFlow writes the references. Run: pip install tensorflow")
        try:
            operands = case.arrays(seed)
            attrs = json.loads(json.dumps(case.attrs, allow_nan=False))  # as the worker gets them
        except Exception as error:
            message = package.blame(error, op_folder / "cases.py")
            raise StageFailedError(Finding("build", "error", message)) from None
        folder = self._fresh("record")
        save_arrays(folder / OPERANDS, operands)
        fields = {name: value for name, value in vars(case).items() if name != "operands"}
        request = Record(str(folder), str(op_folder), fields | {"attrs": attrs})
        try:
            self._tensorflow.call(
                "common.engines.tf_record:record", request, type(None), "build", timeout
            )
        except StageFailedError:
            self._require_space()
            raise
        return Reference.load(folder)

    def release_tensorflow(self) -> None:
        """Gives its memory back once the references are built."""
        self._tensorflow.close()

    def replace_openvino(self) -> None:
        """For after a case that is known to crash: when it does not, it may have hurt the heap."""
        for worker in self._openvino.values():
            worker.replace()

    def warm_up(self, cell: Cell, strings: bool = False) -> None:
        """Starts the workers that the cell will need, so that their imports overlap with ours."""
        self._worker(cell, strings and cell.frontend == "new").start()
        if cell not in self.machines:
            self._describer.start()

    def run(
        self,
        reference: Reference,
        cell: Cell,
        timeout: float,
        *,
        ops_folder: Path | None = None,
        explain: Explain | None = None,
        foreign: bool = False,
    ) -> Outcome:
        environment, manifest = self.machine(cell).environment, reference.manifest
        started, folder = time.monotonic(), self._fresh("run")
        actual: Arrays = {}
        used, share = None, None
        findings: list[Finding] = []
        strings = manifest.strings and cell.frontend == "new"
        skipped = strings and environment.tokenizers is None
        if not skipped:
            reference.save(folder)
            request = Run(str(folder), cell, str(ops_folder) if ops_folder else None, foreign)
            try:
                used = self._worker(cell, strings).call(
                    "common.engines.ov_run:run", request, Arithmetic, "convert", timeout
                )
            except StageFailedError as failure:
                self._require_space()
                findings = [failure.finding]
            else:
                actual = load_arrays(folder / ACTUAL)
                comparison = compare(reference, actual, used, explain)
                findings, share = comparison.findings, comparison.tolerance_used
        verdict = Verdict(
            manifest.id,
            manifest.op,
            "skipped" if skipped else "failed" if findings else "passed",
            stage=findings[0].stage if findings else None,
            message=NO_TOKENIZERS if skipped else "; ".join(map(str, findings)),
            findings=tuple(findings),
            dtype=manifest.dtype,
            precision_used=used.computed if used else None,
            compressed=bool(used and used.compressed),
            tolerance_used=share,
            seconds=round(time.monotonic() - started, 3),
        )
        extension = None
        if ops_folder and manifest.extension:
            extension = ops_folder / manifest.extension / "extension.py"
        return Outcome(verdict, reference, cell, environment, actual, used, folder, extension)

    def _worker(self, cell: Cell, strings: bool) -> Worker:
        # Importing the tokenizers replaces conversion rules for the whole process, Equal's among
        # them. String graphs get their own worker, so that no verdict depends on what ran before.
        key = (cell.frontend, strings)
        if key not in self._openvino:
            imports = ["common.engines.ov_run"]
            if strings:
                imports.append("openvino_tokenizers")
            if cell.frontend == "legacy":
                imports += ["tensorflow", "openvino.tools.mo.convert"]
            self._openvino[key] = Worker(
                self.scratch / f"openvino-{len(self._openvino)}.log", imports
            )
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


def require_frontend(frontend: str) -> None:
    openvino = importlib.util.find_spec("openvino")
    if openvino is None:
        raise MachineError("OpenVINO is not installed here. Run: pip install openvino")
    folders = openvino.submodule_search_locations or []
    if frontend == "legacy" and not any(Path(f, "tools", "mo").is_dir() for f in folders):
        too_new = f", which needs Python 3.10 to 3.12, not 3.{sys.version_info.minor}"
        raise MachineError(
            "This environment has no legacy frontend. It comes with openvino-dev 2024.6.0"
            f"{too_new if sys.version_info >= (3, 13) else ''}. "
            "The Nox sessions install it; or use the new frontend."
        )

"""The one way to run a program on OpenVINO: convert it, compile it once, and make its calls."""

import importlib.util
import sys
from collections.abc import Sequence
from pathlib import Path

from common.core.arithmetic import Arithmetic
from common.core.cell import Cell
from common.core.environment import Machine
from common.core.errors import InternalError, MachineError
from common.core.frontend import Frontend
from common.core.oldest import TOO_OLD
from common.core.program import Program
from common.core.verdict import Stage
from common.engines.execution import IR, Execution, answer_file
from common.engines.ir import Ir
from common.engines.jobs import Convert, Describe, Infer, Inferred, converter_module
from common.engines.protocol import Watch
from common.engines.scratch import blaming_a_full_disk
from common.engines.shared_work import SharedWork
from common.engines.worker import STARTUP_SECONDS, StageFailedError, Worker

NO_TOKENIZERS = "string ops need an openvino-tokenizers that matches this OpenVINO"
PLAIN, COMPRESSED = "plain.xml", "compressed.xml"


class Runner:
    def __init__(self, scratch: Path, shared: SharedWork) -> None:
        self.machines: dict[Cell, Machine] = {}
        self.shared = shared
        # For experiments: a library that each worker loads first, and how its jobs are watched.
        self.preload: list[str] = []
        self.watch: Watch | None = None
        self._scratch = scratch
        self._workers: dict[tuple[str | None, ...], Worker] = {}

    def close(self) -> None:
        for worker in self._workers.values():
            worker.close()

    def machine(self, cell: Cell) -> Machine:
        """What the cell runs on. A device that cannot work raises here, once."""
        if cell not in self.machines:
            require_frontend(cell.frontend)
            describer = self._describer(cell)
            try:
                self.machines[cell] = describer.do(Describe(cell), "compile", STARTUP_SECONDS)
            except (InternalError, StageFailedError) as error:
                raise MachineError(_why_unusable(cell, error)) from None
            finally:
                describer.close()
        return self.machines[cell]

    def lacks_tokenizers(self, strings: bool, cell: Cell) -> bool:
        environment = self.machine(cell).environment
        return strings and cell.frontend.extensible and environment.tokenizers is None

    def execute(
        self,
        program: Program,
        calls: Sequence[Path],
        cell: Cell,
        folder: Path,
        timeout: float,
        inspect: bool = False,
        ir: Path | None = None,
    ) -> Execution:
        """Each call is a file of inputs. The answers are left in the folder, beside the IR.

        The program is converted, unless its `ir` is given.
        """
        self.shared.begin()
        try:
            with blaming_a_full_disk(folder):
                ir = ir or self._convert_for(program, cell, folder, timeout)
                job = Infer(program, str(ir), cell, list(map(str, calls)), str(folder), inspect)
                inferred = self._infer(job, timeout)
        except StageFailedError as failure:
            return Execution(folder, failure.finding)
        # A graph's own f16 constants are marked in the same way as those that were compressed.
        may_be_compressed = cell.precision.compressed or program.is_ir
        compressed = ir.read_bytes().count(b'name="decompression"') if may_be_compressed else 0
        used = Arithmetic(cell.precision.name, inferred.computed, compressed, cell.device != "CPU")
        return Execution(folder, None, used, inferred.layers)

    def convert(
        self, program: Program, cell: Cell, folder: Path, timeout: float
    ) -> tuple[Path, Path]:
        """The plain IR, and the one with f16 weights. Raises StageFailedError."""
        job = Convert(program, cell.frontend, str(folder), PLAIN, COMPRESSED)
        with blaming_a_full_disk(folder):
            self._converter(cell, program.strings).do(job, "convert", timeout)
        return folder / PLAIN, folder / COMPRESSED

    def warm_up(self, cell: Cell, strings: bool = False) -> None:
        """Starts the workers that the cell will need, so that their imports overlap with ours."""
        self._converter(cell, strings).start()
        if cell not in self.machines:
            self._describer(cell).start()

    def replace_workers(self, cell: Cell) -> None:
        """For after a run that may have hurt the heap, or has taken much memory."""
        for strings in (False, True):
            for worker in {self.worker(cell, strings), self._converter(cell, strings)}:
                worker.replace()

    def worker(self, cell: Cell, strings: bool) -> Worker:
        """The one that compiles and infers."""
        imports = ["common.engines.ov_run"]
        if not cell.frontend.loads_tensorflow:
            imports.append(converter_module(cell.frontend))
        # Importing the tokenizers replaces conversion rules for the whole process, Equal's among
        # them. String graphs get their own worker, so that no verdict depends on what ran before.
        if strings and cell.frontend.extensible:
            imports.append("openvino_tokenizers")
        return self._with_imports(cell, *imports)

    def _convert_for(self, program: Program, cell: Cell, folder: Path, timeout: float) -> Path:
        """Where the cache can share a conversion, it is saved for the other precision too."""
        key = self.shared.conversion_key(program, cell.frontend)
        own = COMPRESSED if cell.precision.compressed else PLAIN
        both = key or program.repaired
        plain, compressed = (name if both or name == own else None for name in (PLAIN, COMPRESSED))
        job = Convert(program, cell.frontend, str(folder), plain, compressed)
        saved = [folder / name for name in (plain, compressed) if name]
        files = [*saved, *(path.with_suffix(".bin") for path in saved)]
        worker = self._converter(cell, program.strings)
        self.shared.once(
            key, files, type(None), lambda: worker.do(job, "convert", timeout, self.watch)
        )
        if program.repaired and cell.precision.compressed:
            Ir(folder / own).restore_repairs(Ir(folder / PLAIN))
        (folder / own).with_suffix(".bin").rename((folder / IR).with_suffix(".bin"))
        return (folder / own).rename(folder / IR)

    def _infer(self, job: Infer, timeout: float) -> Inferred:
        key = self.shared.inference_key(job, lambda: self.machine(job.cell).environment)
        files = [answer_file(Path(job.folder), call) for call in range(len(job.calls))]
        worker = self.worker(job.cell, job.program.strings)
        # Reading an IR back counts as converting. That the user's own is unreadable is bad input.
        stage: Stage = "build" if job.program.is_ir else "convert"
        return self.shared.once(
            key, files, Inferred, lambda: worker.do(job, stage, timeout, self.watch)
        )

    def _converter(self, cell: Cell, strings: bool) -> Worker:
        """One that is slow to start stands apart, and waits for a graph not yet converted."""
        if cell.frontend.loads_tensorflow:
            return self._with_imports(
                cell, "common.engines.ov_run", converter_module(cell.frontend)
            )
        return self.worker(cell, strings)

    def _describer(self, cell: Cell) -> Worker:
        return self._with_imports(cell, "common.engines.ov_describe")

    def _with_imports(self, cell: Cell, *imports: str) -> Worker:
        key = (cell.isa, *imports)
        if key not in self._workers:
            log = self._scratch / f"openvino-{len(self._workers)}.log"
            self._workers[key] = Worker(log, [*self.preload, *imports], cell.isa_variables)
        return self._workers[key]


def require_frontend(frontend: Frontend) -> None:
    openvino = importlib.util.find_spec("openvino")
    if openvino is None:
        raise MachineError("OpenVINO is not installed here. Run: pip install openvino")
    folders, inside = openvino.submodule_search_locations or [], frontend.module.split(".")[1:]
    if not any(Path(folder, *inside).is_dir() for folder in folders):
        needs = f"{frontend.package} {frontend.last_release}"
        if sys.version_info[:2] > frontend.last_python:
            last, this = frontend.last_python[1], sys.version_info.minor
            needs += f", which needs Python 3.10 to 3.{last}, not 3.{this}"
        raise MachineError(
            f"This environment has no {frontend} frontend. It comes with {needs}. "
            "The Nox sessions install it; or use the new frontend."
        )


def _why_unusable(cell: Cell, error: Exception) -> str:
    if isinstance(error, InternalError):
        return f"Cannot use {cell.device}: {error}"
    if TOO_OLD in str(error):
        return f"{error}. Install a newer one."
    fix = "See docs/gpu.md." if cell.device_kind == "GPU" else "Check the install."
    if cell.precision.needs:
        fix = "See docs/comparison.md."
    return f"Cannot use {cell.device}: {error}. {fix}"

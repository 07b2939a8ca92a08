"""From a model and some edits to its two IRs, with the ports that `ovc` would give it."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec

from common.core.errors import BuildError
from common.core.verdict import Finding
from common.engines.ir import Ir
from common.engines.runner import COMPRESSED, PLAIN
from common.engines.scratch import blaming_a_full_disk
from common.engines.worker import StageFailedError, Worker
from common.fix.protocol import Assemble, Naming, ReadNaming, RewriteModel
from common.model.checking import Checking
from common.model.conversion import Conversion
from common.model.protocol import INPUTS
from common.repairs.edits import Edit


@dataclass
class Assembler:
    untouched: Checking

    def convert(self, edits: Sequence[Edit]) -> tuple[Conversion | Finding, list[Edit]]:
        """Also returns the edits that were made. An output that is lost gets a fence."""
        engines, model = self.untouched.engines, self.untouched.model
        assert model.outline is not None
        folder, naming = engines.folder(), self.naming
        frontend = self.untouched.request.cell.frontend
        path = str(folder / ("model.tflite" if frontend.reads_tflite else "model.pb"))
        program = msgspec.structs.replace(model.program(), path=path, repaired=True)
        first_call = str(Path(model.samples[0], INPUTS))
        has_signature = model.signature is not None and not frontend.reads_tflite
        lost: list[str] = []
        for _ in range(2):
            try:
                wiring = engines.ask(RewriteModel(model.outline.folder, list(edits), lost, path))
            except StageFailedError as failure:
                raise BuildError(f"A repair failed on this model: {failure}") from None
            job = Assemble(
                program, frontend, wiring, naming, has_signature, first_call, str(folder)
            )
            self._worker.replace()  # OpenVINO numbers its nodes, and must begin at the same one
            try:
                with blaming_a_full_disk(folder):
                    lost = self._worker.do(job, "convert", engines.timeout)
            except StageFailedError as failure:
                return failure.finding, wiring.made
            if not lost:
                Ir(folder / COMPRESSED).restore_repairs(Ir(folder / PLAIN))
                return Conversion(Ir(folder / PLAIN), Ir(folder / COMPRESSED)), wiring.made
        return Finding("convert", "missing", f"the converter drops {', '.join(lost)}"), wiring.made

    @functools.cached_property
    def naming(self) -> Naming:
        fresh = self.untouched.fresh
        ir = str(fresh.plain.xml) if isinstance(fresh, Conversion) else None
        if ir is None and self.untouched.request.source.is_tflite:
            return Naming()  # its ports are always named after their tensors
        job = ReadNaming(self.untouched.program, ir)
        try:
            return self._worker.do(job, "convert", self.untouched.engines.timeout)
        except StageFailedError:  # the converter gives no names, so the model's own serve
            return Naming()

    @property
    def _worker(self) -> Worker:
        checking = self.untouched
        return checking.engines.pipeline.openvino.worker(
            checking.request.cell, checking.model.strings
        )

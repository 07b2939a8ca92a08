"""A model that is being checked, and the ways to run it on OpenVINO."""

import functools
from dataclasses import dataclass
from pathlib import Path

from common.core.cell import Cell
from common.core.errors import UsageError
from common.core.program import Program
from common.core.tensors import Arrays, load_arrays
from common.core.verdict import Finding
from common.engines.execution import Execution
from common.engines.ir import Ir
from common.engines.worker import StageFailedError
from common.judge.movement import UserTolerance
from common.model.conversion import Conversion
from common.model.engines import Engines
from common.model.protocol import EXPECTED, INPUTS, IR_INPUTS, Model
from common.model.request import CheckRequest


@dataclass
class Checking:
    engines: Engines
    request: CheckRequest
    model: Model

    @functools.cached_property
    def tolerances(self) -> dict[str, UserTolerance]:
        """The user's tolerances, by output."""
        return self.request.tolerances.by_output([port.name for port in self.model.outputs])

    @functools.cached_property
    def program(self) -> Program:
        return self.model.program(with_shapes=bool(self.request.shapes))

    @functools.cached_property
    def fresh(self) -> Conversion | Finding:
        """The model as OpenVINO converts it, or why it does not. `fix` puts its own here."""
        engines = self.engines
        try:
            plain, compressed = engines.pipeline.openvino.convert(
                self.program, self.request.cell, engines.folder(), engines.timeout
            )
        except StageFailedError as failure:
            return failure.finding
        return Conversion(Ir(plain), Ir(compressed))

    def expected(self, call: int) -> Arrays:
        return load_arrays(Path(self.model.samples[call], EXPECTED))

    def program_for(self, ir: Ir) -> Program:
        return self.model.program(ir.xml) if ir.xml == self.request.ir else self.program

    def inputs_for(self, ir: Ir, call: int) -> Path:
        """The user's IR may take them raw, or in another layout."""
        own_form = ir.xml == self.request.ir and self.model.ir_inputs
        return Path(self.model.samples[call], IR_INPUTS if own_form else INPUTS)

    def execute(self, ir: Ir, cell: Cell, calls: range | None = None) -> Execution:
        """Makes the calls one after another on one request, so that state carries over."""
        engines, program = self.engines, self.program_for(ir)
        files = [self.inputs_for(ir, call) for call in calls or range(len(self.model.samples))]
        execution = engines.pipeline.openvino.execute(
            program, files, cell, engines.folder(), engines.timeout, ir=ir.xml
        )
        if execution.failure and execution.failure.stage == "build":
            raise UsageError(execution.failure.message)
        return execution

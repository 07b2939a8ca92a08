"""A model that is being checked, and the ways to run it on OpenVINO."""

import functools
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import msgspec

from common.core.cell import Cell
from common.core.errors import UsageError
from common.core.program import Program
from common.core.tensors import Arrays, load_arrays
from common.core.verdict import Finding
from common.engines.execution import Execution
from common.engines.ir import Ir
from common.engines.worker import StageFailedError
from common.judge.movement import UserTolerance
from common.model import forms
from common.model.conversion import Conversion
from common.model.engines import Engines
from common.model.forms import Form
from common.model.pieces import Rewriter
from common.model.protocol import EXPECTED, INPUTS, IR_INPUTS, Model, Scaling
from common.model.request import CheckRequest


@dataclass(frozen=True)
class _InRealNumbers(Execution):
    steps: Mapping[str, Scaling] = field(default_factory=dict)

    def outputs(self, call: int) -> Arrays:
        given = super().outputs(call)
        return given | {n: step.real(given[n]) for n, step in self.steps.items() if n in given}


@dataclass
class Checking:
    engines: Engines
    request: CheckRequest
    model: Model
    repair: Rewriter | None = None  # makes in a piece the edits that `fix` has made in `fresh`
    truth: Callable[[int], Arrays] | None = None  # for each call, in place of the model's answers

    def but(self, **changes: Any) -> "Checking":
        """With the same conversion."""
        other = replace(self, **changes)
        other.fresh, other.ir_is_quantised = self.fresh, self.ir_is_quantised
        return other

    def with_ir(self, ir: Ir) -> "Checking":
        """As if the user had brought this IR, which takes its inputs as theirs does."""
        return self.but(request=replace(self.request, ir=ir.xml))

    def held_to(
        self, truth: Callable[[int], Arrays], tolerances: dict[str, UserTolerance]
    ) -> "Checking":
        """With these answers and bounds, and nothing measured."""
        other = self.but(model=msgspec.structs.replace(self.model, outline=None), truth=truth)
        other.tolerances = tolerances
        return other

    @functools.cached_property
    def float32(self) -> Form:
        """The form that tells a fault of the conversion from the cost of a precision."""
        return forms.float32(self.request.cell, self.model.quantised)

    @functools.cached_property
    def ir_is_quantised(self) -> bool:
        """Whether the user's IR is quantised where the model is not."""
        if not (self.request.ir and (count := Ir(self.request.ir).quantisers)):
            return False
        if isinstance(self.fresh, Conversion):
            return count > self.fresh.plain.quantisers and not self.model.in_steps
        return not self.model.quantised

    @property
    def is_quantised(self) -> bool:
        return self.model.quantised or self.ir_is_quantised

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
        if self.truth:
            return dict(self.truth(call))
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
        return self.in_real_numbers(execution)

    def in_real_numbers(self, execution: Execution) -> Execution:
        """A quantised output is compared as the numbers that it stands for."""
        return _InRealNumbers(**vars(execution), steps=self.model.output_steps)

"""What the workers are asked for the figures that give no verdict: times, and inner tensors."""

import msgspec

from common.core.cell import Cell
from common.core.program import Program
from common.model.stopwatch import Latency


class IrCall(msgspec.Struct, frozen=True):
    program: Program
    ir: str
    cell: Cell
    inputs: str  # a file


class TimeOpenVino(msgspec.Struct, frozen=True):
    call: IrCall

    def run(self) -> Latency:
        from common.model import ov_measure

        return ov_measure.latency(self.call)

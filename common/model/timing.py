"""The latency of the model's first call, on each engine as its users would deploy it."""

from pathlib import Path

from common.core.cell import Cell
from common.engines.ir import Ir
from common.model import stopwatch
from common.model.checking import Checking
from common.model.measuring import IrCall, TimeOpenVino
from common.model.protocol import INPUTS


def on_openvino(checking: Checking, ir: Ir, cell: Cell) -> float:
    """In seconds, the median after a warm-up. Raises StageFailedError if the IR does not run."""
    engines, model = checking.engines, checking.model
    call = IrCall(checking.program, str(ir.xml), cell, str(Path(model.samples[0], INPUTS)))
    worker = engines.pipeline.openvino.worker(cell, model.strings)
    return worker.do(TimeOpenVino(call), "infer", engines.timeout * stopwatch.FEWEST_CALLS).seconds

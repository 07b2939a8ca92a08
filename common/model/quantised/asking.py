"""Asking OpenVINO's worker about a quantised IR."""

from typing import TypeVar

from common.core.cell import Cell
from common.engines.ir import Ir
from common.engines.protocol import Job
from common.model.checking import Checking
from common.model.conversion import Conversion
from common.model.quantised.protocol import IrCalls, LayerEdits, SaveEdited, Unquantised

T = TypeVar("T")


def ask(checking: Checking, job: Job[T]) -> T:
    engines = checking.engines
    worker = engines.pipeline.openvino.worker(checking.request.cell, checking.model.strings)
    return worker.do(job, "compile", engines.timeout)


def calls_of(checking: Checking, ir: Ir, cell: Cell) -> IrCalls:
    files = (checking.inputs_for(ir, call) for call in range(len(checking.model.samples)))
    return IrCalls(checking.program_for(ir), str(ir.xml), cell, list(map(str, files)))


def unquantised(checking: Checking) -> Unquantised:
    if checking.model.in_steps:
        return Unquantised(originals=None, keeps_clipping=True)
    fresh = checking.fresh
    originals = str(fresh.plain.xml) if isinstance(fresh, Conversion) else None
    return Unquantised(originals, keeps_clipping=False)


def edited(checking: Checking, ir: Ir, edits: LayerEdits) -> Ir:
    """It takes its inputs as that IR does, so it is run with `checking.with_ir`."""
    xml = checking.engines.folder() / "edited.xml"
    ask(checking, SaveEdited(str(ir.xml), str(xml), edits, unquantised(checking)))
    return Ir(xml)

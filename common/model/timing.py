"""The latency of the model's first call, on each engine as its users would deploy it."""

import contextlib
from typing import TypeVar

from msgspec.structs import replace

from common.core.cell import Cell
from common.engines.ir import Ir
from common.engines.protocol import Job
from common.engines.worker import StageFailedError, Worker
from common.model import forms, inner, naming, stopwatch
from common.model.checking import Checking
from common.model.conversion import Conversion
from common.model.engines import TENSORFLOW_SECONDS
from common.model.judged import Judged
from common.model.measuring import IrCall, Profile, TimeOpenVino, TimeTensorFlow, TimeTflite
from common.model.result import SlowLayer, Times
from common.model.stopwatch import Latency
from common.reports.terminal import Progress

T = TypeVar("T")

MOST_LAYERS = 5


def on_openvino(checking: Checking, ir: Ir, cell: Cell) -> float:
    """In seconds, the median after a warm-up. Raises StageFailedError if the IR does not run."""
    return _ask(checking, cell, TimeOpenVino(_call(checking, ir, cell))).seconds


def measure(judged: Judged) -> Times:
    with Progress(judged.result.cell, "timing one engine, and then the other"):
        return _measure(judged)


def _measure(judged: Judged) -> Times:
    """Of the form that ships, though the check may have stopped at an earlier one."""
    checking, request = judged.checking, judged.checking.request
    shipping = forms.on_int8_kernels if checking.is_quantised else forms.to_check
    form = shipping(request, judged.result.environment)[-1]
    times = Times(checking.model.calls[0].shapes, form.title, engine=checking.model.engine)
    cell = form.cell
    if judged.answers[-1].execution.failure:
        return replace(times, trouble="Nothing was timed, since OpenVINO does not run the model.")
    if request.ir:
        ir = Ir(request.ir)
    else:
        assert isinstance(checking.fresh, Conversion)
        ir = checking.fresh.compressed if cell.precision.compressed else checking.fresh.plain
    try:
        times = replace(
            times, openvino=_ask(checking, cell, TimeOpenVino(_call(checking, ir, cell)))
        )
        times = replace(times, tensorflow=_on_tensorflow(checking))
        return replace(times, slowest=slowest_layers(checking, ir, cell))
    except StageFailedError as failure:
        engine = checking.model.engine if failure.finding.stage == "reference" else "OpenVINO"
        return replace(times, trouble=f"{engine} failed while it was timed: {str(failure)[:300]}")


def _on_tensorflow(checking: Checking) -> Latency:
    """In a process of its own, since the one that gives the right answers has oneDNN off."""
    engines, request, folder = checking.engines, checking.request, checking.engines.folder()
    if request.source.is_tflite:
        names = [port.name for port in checking.model.inputs]
        return engines.ask(
            TimeTflite(checking.model.convertible, inner.inputs_file(checking, 0), names)
        )
    variables = {
        **request.cell.isa_variables,
        "TF_ENABLE_ONEDNN_OPTS": "1" if engines.onednn else None,
    }
    inputs = inner.inputs_file(checking, 0)
    job = TimeTensorFlow(checking.model.convertible, request.trust, inputs, str(folder / "copy"))
    worker = Worker(folder / "tensorflow.log", ["common.model.tf_deployed"], variables)
    with contextlib.closing(worker):
        return worker.do(job, "reference", TENSORFLOW_SECONDS)


def slowest_layers(checking: Checking, ir: Ir, cell: Cell) -> list[SlowLayer]:
    layers = _ask(checking, cell, Profile(_call(checking, ir, cell)))[:MOST_LAYERS]
    names = naming.by_tensorflow(checking, ir, [layer.name for layer in layers])
    return [replace(layer, name=names[layer.name]) for layer in layers]


def _call(checking: Checking, ir: Ir, cell: Cell) -> IrCall:
    return IrCall(checking.program_for(ir), str(ir.xml), cell, str(checking.inputs_for(ir, 0)))


def _ask(checking: Checking, cell: Cell, job: Job[T]) -> T:
    engines = checking.engines
    worker = engines.pipeline.openvino.worker(cell, checking.model.strings)
    return worker.do(job, "infer", engines.timeout * stopwatch.FEWEST_CALLS)

"""In a worker: how long OpenVINO takes over an IR."""

from pathlib import Path
from typing import Any

from common.core.tensors import load_arrays
from common.engines import ov_ports, ov_run
from common.model import stopwatch
from common.model.measuring import IrCall
from common.model.stopwatch import Latency


def latency(call: IrCall) -> Latency:
    _, request = _ready(ov_run.core().read_model(call.ir), call)
    return stopwatch.latency(lambda: request.infer(share_outputs=True))


def _ready(model: Any, call: IrCall, **settings: object) -> tuple[Any, Any]:
    compiled = ov_run.compile_model(model, call.cell, **settings)
    request = compiled.create_infer_request()
    inputs = load_arrays(Path(call.inputs))
    ov_run.bind(request, ov_ports.inputs_of(compiled, call.program), inputs)
    ov_run.run(compiled, request)
    return compiled, request

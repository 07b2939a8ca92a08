"""In a worker: how long OpenVINO takes over an IR, and what its layers give."""

from pathlib import Path
from typing import Any

from common.core.tensors import load_arrays
from common.engines import ov_ports, ov_run, ov_tensors
from common.model import stopwatch
from common.model.measuring import Digest, IrCall, Trail
from common.model.result import SlowLayer
from common.model.stopwatch import Latency

TRAIL = 3  # layers; a convolution's result is TensorFlow's again once its bias is added


def latency(call: IrCall) -> Latency:
    _, request = _ready(ov_run.core().read_model(call.ir), call)
    return stopwatch.latency(lambda: request.infer(share_outputs=True))


def profile(call: IrCall) -> list[SlowLayer]:
    """Counting costs time, so the latency is taken without it."""
    model = ov_run.core().read_model(call.ir)
    compiled, request = _ready(model, call, PERF_COUNT=True)
    names = _names_in_ir(model, compiled)
    stopwatch.latency(lambda: request.infer(share_outputs=True))  # the counters keep a mean
    layers = sorted(request.profiling_info, key=lambda layer: -layer.real_time)
    seconds = [layer.real_time.total_seconds() for layer in layers]
    total = sum(seconds)
    return [
        SlowLayer(names.get(layer.node_name, layer.node_name), layer.node_type, own / total)
        for layer, own in zip(layers, seconds, strict=True)
        if own
    ]


def _names_in_ir(model: Any, compiled: Any) -> dict[str, str]:
    """For each layer that runs, the first of the IR's that it was made from.

    Where the device splits a layer, only the last part keeps the name, so the others take it.
    """
    computing = {op.friendly_name for op in model.get_ops() if op.get_type_name() != "Constant"}
    names: dict[str, str] = {}
    for layer in reversed(compiled.get_runtime_model().get_ordered_ops()):
        sources = layer.get_rt_info()["originalLayersNames"].astype(str).split(",")
        found = [name for name in (layer.friendly_name, *sources) if name in computing]
        readers = (each.get_node() for port in layer.outputs() for each in port.get_target_inputs())
        found += sorted(
            names[each.friendly_name] for each in readers if each.friendly_name in names
        )
        if found:
            names[layer.friendly_name] = found[0]
    return names


def follow(call: IrCall, names: list[str]) -> dict[str, Trail]:
    model = ov_run.core().read_model(call.ir)
    layers = {op.friendly_name: op for op in model.get_ops() if op.friendly_name in names}
    trails = {name: _trail(layer) for name, layer in layers.items()}
    places = {
        name: [model.get_result_index(port) for port in model.add_outputs(trail)]
        for name, trail in trails.items()
    }
    _, request = _ready(model, call)
    return {
        name: Trail(
            layer.get_type_name(),
            [Digest.of(ov_tensors.view(request.get_output_tensor(n))) for n in places[name]],
        )
        for name, layer in layers.items()
    }


def _trail(layer: Any) -> list[Any]:
    ports: list[Any] = []
    while len(ports) < TRAIL and layer.outputs() and layer.output(0).element_type.is_real():
        ports.append(layer.output(0))
        readers = [reader.get_node() for reader in ports[-1].get_target_inputs()]
        if len(readers) != 1 or readers[0].get_type_name() == "Result":
            break
        layer = readers[0]
    return ports


def _ready(model: Any, call: IrCall, **settings: object) -> tuple[Any, Any]:
    compiled = ov_run.compile_model(model, call.cell, **settings)
    request = compiled.create_infer_request()
    inputs = load_arrays(Path(call.inputs))
    ov_run.bind(request, ov_ports.inputs_of(compiled, call.program), inputs)
    ov_run.run(compiled, request)
    return compiled, request

"""In a worker: read an IR, compile it and infer."""

import functools
from pathlib import Path
from typing import Any

import numpy as np
import openvino as ov

from common.core.cell import Cell
from common.core.errors import LayercheckError, UsageError
from common.core.precision import Computed
from common.core.tensors import MAX_ARRAY_BYTES, Arrays, load_arrays, save_arrays
from common.engines import ov_ports, ov_tensors
from common.engines.execution import COMPILED, answer_file
from common.engines.jobs import Infer, Inferred
from common.engines.ov_layers import layers
from common.engines.ov_ports import Matches
from common.engines.protocol import announce


@functools.cache
def core() -> Any:
    return ov.Core()


def save(model: Any, path: Path, compress: bool) -> None:
    ov.save_model(model, str(path), compress_to_fp16=compress)


def infer(job: Infer) -> Inferred:
    """Every call uses the one compiled model and the one request, as a server would."""
    program = job.program
    model = read_users(job.ir) if program.is_ir else core().read_model(job.ir)
    if program.is_ir:
        ov_ports.require_same_inputs(model, program)
    announce("compile")
    compiled = compile_model(model, job.cell)
    if job.inspect and not job.calls:
        ov.serialize(compiled.get_runtime_model(), str(Path(job.folder, COMPILED)))
    announce("infer")
    ov_ports.require_data(model, program)
    inputs, outputs = ov_ports.inputs_of(compiled, program), ov_ports.outputs_of(compiled, program)
    request = compiled.create_infer_request()
    for call, file in enumerate(job.calls):
        if call:
            announce("infer")  # each call has a timeout of its own
        _poison_outputs(compiled, request)  # first, since an output may be an input too
        bind(request, inputs, load_arrays(Path(file), mapping=True))
        run(compiled, request)
        answers = read(request, outputs)
        if sum(answer.nbytes for answer in answers.values()) > MAX_ARRAY_BYTES:
            raise LayercheckError(f"the outputs take over {MAX_ARRAY_BYTES >> 30} GiB, the limit")
        save_arrays(answer_file(Path(job.folder), call), answers)
    shown = tuple(layers(model, compiled)) if job.inspect else ()
    return Inferred(computed_in(compiled, job.cell), shown)


def read_users(ir: str) -> Any:
    try:
        return core().read_model(ir)
    except RuntimeError as error:
        reason = str(error).strip().splitlines()[-1]
        raise UsageError(
            f"OpenVINO cannot read {ir}: {reason}. Give the .xml of a whole IR, with its .bin "
            "beside it."
        ) from None


def bind(request: Any, ports: Matches, inputs: Arrays) -> None:
    for name, port in ports.items():
        request.set_tensor(port, ov_tensors.to_tensor(inputs[name], port.element_type))


def read(request: Any, ports: Matches) -> Arrays:
    """The arrays are views, which the next call overwrites."""
    return {name: ov_tensors.to_array(request.get_tensor(port)) for name, port in ports.items()}


def run(compiled: Any, request: Any) -> None:
    """On one thread, the CPU plugin's `infer` swallows errors and leaves the outputs unset."""
    threads = "INFERENCE_NUM_THREADS"
    if threads in compiled.get_property("SUPPORTED_PROPERTIES") and (
        compiled.get_property(threads) == 1
    ):
        request.start_async()
        request.wait()
    else:
        request.infer(share_outputs=True)


def compile_model(model: Any, cell: Cell, **settings: object) -> Any:
    settings["INFERENCE_PRECISION_HINT"] = precision_hint(cell)
    if cell.precision.in_floats:
        from common.engines import ov_quantised  # which too old a release cannot load

        ov_quantised.compute_in_floats(model)
    compiled = core().compile_model(model, cell.device, settings)
    executing = np.atleast_1d(compiled.get_property("EXECUTION_DEVICES")).tolist()
    if any(not f"{device}.".startswith(f"{cell.device}.") for device in executing) and (
        executing != [cell.device.removesuffix(".0")]
    ):
        raise LayercheckError(f"asked for {cell.device}, but the model runs on {executing}")
    return compiled


@functools.cache
def precision_hint(cell: Cell) -> str:
    """A device without f16 ignores a request for it, and takes bf16 if it has that. bf16 is eight
    times coarser and is not what the cell is about, so such a device is held to f32."""
    if cell.precision.hint != "f16":
        return cell.precision.hint
    offered = core().get_property(cell.device, "OPTIMIZATION_CAPABILITIES")
    would_take_bf16 = "BF16" in offered and "FP16" not in offered
    return "f32" if would_take_bf16 else "f16"


def type_name(hint: Any) -> Any:
    return hint if isinstance(hint, str) else hint.get_type_name()  # a str on 2024's GPU


def computed_in(compiled: Any, cell: Cell) -> Computed:
    computed: Computed = type_name(compiled.get_property("INFERENCE_PRECISION_HINT"))
    if computed not in ("f32", hint := precision_hint(cell)):
        raise LayercheckError(f"asked for {hint}, but the device computes in {computed}")
    return "f32" if computed == "bf16" and not _has_bf16_layer(compiled) else computed


def _has_bf16_layer(compiled: Any) -> bool:
    """The CPU keeps many ops in f32 whatever the hint. The layers of a body cannot be seen."""
    words = {
        layer.get_rt_info()[key].astype(str)
        for layer in compiled.get_runtime_model().get_ops()
        for key in ("runtimePrecision", "outputPrecisions", "layerType")
    }
    return any("bf16" in word or word in ("TensorIterator", "If") for word in words)


def _poison_outputs(compiled: Any, request: Any) -> None:
    """An element that the device never writes would often read as a right-looking zero."""
    for port in compiled.outputs:
        if port.partial_shape.is_static and port.element_type != ov.Type.string:
            ov_tensors.view(request.get_tensor(port))[...] = 77

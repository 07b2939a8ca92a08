"""In a worker: read an IR, compile it and infer."""

import functools
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import openvino as ov

from common.core.arithmetic import Arithmetic
from common.core.cell import Cell
from common.core.errors import LayercheckError
from common.core.reference import INPUTS
from common.core.tensors import (
    BFLOAT16,
    Array,
    Arrays,
    as_tensor,
    join_runs,
    load_arrays,
    save_arrays,
    split_runs,
)
from common.engines.ov_layers import layers
from common.engines.protocol import ACTUAL, IR, LAYERS, USED, Infer, announce


@functools.cache
def core() -> Any:
    return ov.Core()


def infer(request: Infer) -> None:
    """Every run uses the one compiled model and the one request, as a server would."""
    folder, cell = Path(request.folder), request.cell
    model = core().read_model(str(folder / IR))
    announce("compile")
    compiled = compile_model(model, cell)
    announce("infer")
    waiting, answers = split_runs(load_arrays(folder / INPUTS)), []
    require_data(model, waiting[0], request.outputs)
    infer_request = compiled.create_infer_request()
    while waiting:
        _poison_outputs(compiled, infer_request)  # first, since an output may be an input too
        bind(compiled, waiting.pop(0), infer_request)  # popped, to free a huge input early
        run(compiled, infer_request)
        answers.append(read_outputs(compiled, infer_request, request.outputs, copy=bool(waiting)))
    save_arrays(folder / ACTUAL, join_runs(answers))
    (folder / USED).write_bytes(msgspec.json.encode(_as_for_fp16(model, compiled, cell)))
    if request.inspect:
        (folder / LAYERS).write_bytes(msgspec.json.encode(layers(model, compiled)))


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


def arithmetic(model: Any, compiled: Any, cell: Cell) -> Arithmetic:
    return _as_for_fp16(model, compiled, cell).asked_as(cell.precision)


def type_name(hint: Any) -> Any:
    return hint if isinstance(hint, str) else hint.get_type_name()  # a str on 2024's GPU


def _as_for_fp16(model: Any, compiled: Any, cell: Cell) -> Arithmetic:
    """What the FP16 cell records of this run, which it may share with the FP32 one."""
    computed = type_name(compiled.get_property("INFERENCE_PRECISION_HINT"))
    if computed not in ("f32", hint := precision_hint(cell)):
        raise LayercheckError(f"asked for {hint}, but the device computes in {computed}")
    if computed == "bf16" and not _has_bf16_layer(compiled):
        computed = "f32"
    marks = (key for op in model.get_ops() for key in op.get_rt_info())
    compressed = sum(key.startswith("decompression") for key in marks)
    return Arithmetic("FP16", computed, compressed, cell.device_kind == "GPU")


def _has_bf16_layer(compiled: Any) -> bool:
    """The CPU keeps many ops in f32 whatever the hint. The layers of a body cannot be seen."""
    words = {
        layer.get_rt_info()[key].astype(str)
        for layer in compiled.get_runtime_model().get_ops()
        for key in ("runtimePrecision", "outputPrecisions", "layerType")
    }
    return any("bf16" in word or word in ("TensorIterator", "If") for word in words)


def bind(compiled: Any, inputs: Arrays, request: Any = None) -> Any:
    """An inference request with its input tensors set."""
    request = request or compiled.create_infer_request()
    for port in compiled.inputs:
        if fed := [name for name in inputs if _is_called(port, name)]:
            request.set_tensor(port, _to_tensor(inputs[fed[0]], port.element_type))
    return request


def read_outputs(compiled: Any, request: Any, names: list[str], copy: bool = True) -> Arrays:
    ports = {name: port for name in names for port in compiled.outputs if _is_called(port, name)}
    # A sole output that passes its input through keeps only that input's name.
    if len(names) == len(compiled.outputs) == 1 and any(
        port.names & compiled.outputs[0].names for port in compiled.inputs
    ):
        ports = {names[0]: compiled.outputs[0]}
    return {name: _to_array(request.get_tensor(port), copy) for name, port in ports.items()}


def require_data(model: Any, inputs: Iterable[str], outputs: list[str]) -> None:
    """OpenVINO would read stray memory. Only the uncompiled model shows which inputs it reads."""
    known = [*inputs, "unused_control_flow_input"]
    for port in model.inputs:
        if _is_read(port, outputs) and not any(_is_called(port, name) for name in known):
            raise LayercheckError(f"the model wants an input {sorted(port.names)} that has no data")


def _is_read(port: Any, outputs: list[str]) -> bool:
    """A placeholder that nothing reads becomes an output, which counts only if it is compared."""
    readers = {reader.get_node().get_type_name() for reader in port.get_target_inputs()}
    return bool(readers - {"Result"}) or any(_is_called(port, name) for name in outputs)


def _poison_outputs(compiled: Any, request: Any) -> None:
    """An element that the device never writes would often read as a right-looking zero."""
    for port in compiled.outputs:
        if port.partial_shape.is_static and port.element_type != ov.Type.string:
            _view(request.get_tensor(port))[...] = 77


def _is_called(port: Any, tensor_name: str) -> bool:
    """Legacy IRs may leave the `:0` off, and what a queue delivers gets a second one."""
    return bool(port.names & {tensor_name, tensor_name.removesuffix(":0"), f"{tensor_name}:0"})


def _to_tensor(array: Array, element_type: Any) -> Any:
    if array.dtype.kind == "S":
        tensor = ov.Tensor(ov.Type.string, list(array.shape))
        if array.size:
            tensor.bytes_data = array.reshape(-1)
        return tensor
    if array.dtype.names:  # a quantised type is a record around one integer
        array = array[array.dtype.names[0]]
    tensor = ov.Tensor(element_type, list(array.shape))
    if array.size:
        _view(tensor)[...] = array
    return tensor


def _to_array(tensor: Any, copy: bool) -> Array:
    if tensor.element_type == ov.Type.string:
        return _strings(tensor)
    return _view(tensor).copy() if copy else _view(tensor)


def _strings(tensor: Any) -> Array:
    """`bytes_data` returns freed memory when every string is empty, so one that is not is added."""
    shape, size = list(tensor.shape), tensor.size
    flat, padded = ov.Tensor(ov.Type.string, shape), ov.Tensor(ov.Type.string, [size + 1])
    padded.bytes_data = np.full(size + 1, b"x")
    if size:
        tensor.copy_to(flat)
        flat.shape = [size]
        flat.copy_to(ov.Tensor(padded, [0], [size]))
    return as_tensor(padded.bytes_data)[:size].reshape(shape)


def _view(tensor: Any) -> Array:
    """OpenVINO hands out bf16 data labelled as float16."""
    data: Array = tensor.data
    return data.view(BFLOAT16) if tensor.element_type == ov.Type.bf16 else data

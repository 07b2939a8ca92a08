"""In a worker: convert a reference's graph, save and read its IR, compile it and infer."""

import functools
from pathlib import Path
from typing import Any

import numpy as np
import openvino as ov

from common.core import package
from common.core.cell import Cell
from common.core.errors import LayercheckError
from common.core.reference import GRAPH, Reference
from common.core.tensors import BFLOAT16, Array, Arrays, as_tensor, save_arrays
from common.core.verdict import Arithmetic
from common.engines import ov_convert
from common.engines.protocol import ACTUAL, IR, Run, announce


@functools.cache
def core() -> Any:
    return ov.Core()


def run(request: Run) -> Arithmetic:
    folder, cell = Path(request.folder), request.cell
    reference = Reference.load(folder)
    if request.foreign and cell.frontend == "legacy":
        ov_convert.refuse_side_effects(reference.graph)
    model = convert(folder, reference, cell, request.ops_folder)
    announce("compile")
    compiled = compile_model(model, cell)
    announce("infer")
    infer_request = bind(compiled, reference.inputs)
    _poison_outputs(compiled, infer_request)
    infer_request.infer()
    save_arrays(folder / ACTUAL, read_outputs(compiled, infer_request, list(reference.expected)))
    return arithmetic(model, compiled, cell)


def convert(folder: Path, reference: Reference, cell: Cell, ops_folder: str | None) -> Any:
    """The model as users deploy it: converted, saved as IR, and read back."""
    manifest = reference.manifest
    if cell.frontend == "legacy":
        model = ov_convert.convert_legacy(folder / GRAPH, manifest)
    else:
        extensions = []
        if manifest.extension and ops_folder:
            op_folder = Path(ops_folder, manifest.extension)
            extensions = package.load_name(op_folder, "extension", "EXTENSIONS")
        model = ov_convert.convert_new(folder / GRAPH, manifest, extensions)
    ov.save_model(model, str(folder / IR), compress_to_fp16=cell.precision == "FP16")
    return core().read_model(str(folder / IR))


def compile_model(model: Any, cell: Cell, **settings: object) -> Any:
    settings["INFERENCE_PRECISION_HINT"] = _hint(cell)
    compiled = core().compile_model(model, cell.device, settings)
    executing = np.atleast_1d(compiled.get_property("EXECUTION_DEVICES")).tolist()
    if any(not f"{device}.".startswith(f"{cell.device}.") for device in executing) and (
        executing != [cell.device.removesuffix(".0")]
    ):
        raise LayercheckError(f"asked for {cell.device}, but the model runs on {executing}")
    return compiled


@functools.cache
def _hint(cell: Cell) -> str:
    """A device without f16 ignores a request for it, and takes bf16 if it has that. bf16 is eight
    times coarser and is not what the cell is about, so such a device is held to f32."""
    offered = core().get_property(cell.device, "OPTIMIZATION_CAPABILITIES")
    would_take_bf16 = "BF16" in offered and "FP16" not in offered
    return "f16" if cell.precision == "FP16" and not would_take_bf16 else "f32"


def arithmetic(model: Any, compiled: Any, cell: Cell) -> Arithmetic:
    hint = compiled.get_property("INFERENCE_PRECISION_HINT")
    computed: Any = hint if isinstance(hint, str) else hint.get_type_name()  # a str on 2024's GPU
    if computed not in ("f32", _hint(cell)):
        raise LayercheckError(f"asked for {_hint(cell)}, but the device computes in {computed}")
    if cell.precision == "FP32":
        return Arithmetic()
    marks = (key for op in model.get_ops() for key in op.get_rt_info())
    return Arithmetic("FP16", computed, sum(key.startswith("decompression") for key in marks))


def bind(compiled: Any, inputs: Arrays) -> Any:
    """An inference request with its input tensors set."""
    request = compiled.create_infer_request()
    for port in compiled.inputs:
        if fed := [name for name in inputs if _is_called(port, name)]:
            request.set_tensor(port, _to_tensor(inputs[fed[0]], port.element_type))
        elif port.get_target_inputs() and not port.names & {"unused_control_flow_input"}:
            raise LayercheckError(f"the model wants an input {sorted(port.names)} that has no data")
    return request


def read_outputs(compiled: Any, request: Any, names: list[str]) -> Arrays:
    return {
        name: _to_array(request.get_tensor(port))
        for name in names
        for port in compiled.outputs
        if _is_called(port, name)
    }


def _poison_outputs(compiled: Any, request: Any) -> None:
    """An element that the device never writes would often read as a right-looking zero."""
    for port in compiled.outputs:
        if port.partial_shape.is_static and port.element_type != ov.Type.string:
            _view(request.get_tensor(port))[...] = 77


def _is_called(port: Any, tensor_name: str) -> bool:
    """Legacy IRs may leave the `:0` off."""
    return bool(port.names & {tensor_name, tensor_name.removesuffix(":0")})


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


def _to_array(tensor: Any) -> Array:
    if tensor.element_type == ov.Type.string:
        return as_tensor(tensor.bytes_data).reshape(list(tensor.shape))
    return _view(tensor).copy()


def _view(tensor: Any) -> Array:
    """OpenVINO hands out bf16 data labelled as float16."""
    data: Array = tensor.data
    return data.view(BFLOAT16) if tensor.element_type == ov.Type.bf16 else data

"""In a worker: OpenVINO takes the untouched model, or the user's IR, as it does in deployment."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec
import openvino as ov

from common.core.errors import UsageError
from common.core.port import Port
from common.core.reference import Manifest
from common.core.tensors import load_arrays, save_arrays
from common.engines import ov_run
from common.engines.protocol import IR, announce
from common.model.protocol import INPUTS, Infer, Inferred, variant

_NARROW_WEIGHTS = re.compile(r"[iu][2346]|[iu]8|u1|nf4|f[48]e.*")


def infer(request: Infer) -> Inferred:
    model, cell, folder = request.model, request.cell, Path(request.folder)
    if request.ir:
        announce("build")  # the stage that means bad input
        network = _read(request.ir)
    else:
        ov.save_model(_convert(request), str(folder / IR), cell.precision.compressed)
        network = ov_run.core().read_model(str(folder / IR))
    fed, read = _match(network.inputs, model.inputs), _match(network.outputs, model.outputs)
    if request.ir:
        _require_same_inputs(request.ir, network, fed, model.fed)
    announce("compile")
    compiled = ov_run.compile_model(network, cell)
    wanted = [port.any_name for port in read.values()]
    for number, sample in enumerate(model.samples):
        announce("infer")
        ov_run.require_data(network, [port.any_name for port in fed.values()], wanted)
        inputs = load_arrays(Path(sample, INPUTS))
        call = ov_run.bind(compiled, {port.any_name: inputs[name] for name, port in fed.items()})
        ov_run.run(compiled, call)
        outputs = ov_run.read_outputs(compiled, call, wanted)
        named = {name: outputs[port.any_name] for name, port in read.items()}
        save_arrays(variant(folder, "actual", number), named)
    used = ov_run.arithmetic(network, compiled, cell)
    if request.ir:  # it was compressed, or not, whatever the cell says
        used = msgspec.structs.replace(used, compressed=sum(map(_is_half, network.get_ops())))
    return Inferred(used, bool(request.ir) and any(map(_is_quantised, network.get_ops())))


def _convert(request: Infer) -> Any:
    path, ports = Path(request.model.convertible), request.model.inputs
    shapes = {p.name: list(p.shape) for p in ports if request.shapes and p.shape is not None}
    if request.cell.frontend.extensible:
        return ov.convert_model(str(path), input=list(shapes.items()) or None)
    from common.engines.frontends import legacy as ov_legacy

    link = Path(request.folder, "linked.pb" if path.is_file() else "linked")
    link.symlink_to(path)  # Model Optimizer writes beside the model
    manifest = Manifest(
        id="model",
        op="model",
        tensorflow=request.model.tensorflow,
        tolerances={},
        input_names=list(shapes),
        input_shapes=list(shapes.values()),
    )
    return ov_legacy.convert(link, manifest)


def _read(ir: str) -> Any:
    try:
        return ov_run.core().read_model(ir)
    except RuntimeError as error:
        reason = str(error).strip().splitlines()[-1]
        raise UsageError(
            f"OpenVINO cannot read {ir}: {reason}. Give the .xml of a whole IR, with its .bin "
            "beside it."
        ) from None


def _match(theirs: Sequence[Any], ours: Sequence[Port]) -> dict[str, Any]:
    """Matches by name. An IR made another way has other names: then by kind, then in order."""
    found = {}
    for port in ours:
        names = [port.name, f"{port.name}:0", port.tensor, port.tensor.removesuffix(":0")]
        if matches := [other for name in names for other in theirs if name in other.names]:
            found[port.name] = matches[0]
    left = [other for other in theirs if not any(other == taken for taken in found.values())]
    unnamed = [port for port in ours if port.name not in found]
    for port in unnamed if len(left) == len(unnamed) else ():
        found[port.name] = next((other for other in left if _takes(other, port)), left[0])
        left.remove(found[port.name])
    for name, other in found.items():
        if not other.names:
            other.get_tensor().add_names({f"layercheck/{name}"})
    return found


def _takes(theirs: Any, port: Port) -> bool:
    shape = ov.PartialShape.dynamic() if port.shape is None else ov.PartialShape(list(port.shape))
    return bool(theirs.partial_shape.compatible(shape)) and _dtype(theirs) == port.dtype


def _dtype(port: Any) -> str:
    name = port.element_type.get_type_name()
    words = {"f": "float", "bf": "bfloat", "i": "int", "u": "uint", "boolean": "bool"}
    return re.sub(r"^\D+", lambda kind: words.get(kind[0], kind[0]), name)


def _require_same_inputs(ir: str, network: Any, fed: dict[str, Any], ports: list[Port]) -> None:
    fitting = [port for port in ports if port.name in fed and _takes(fed[port.name], port)]
    if len(fitting) < len(network.inputs):
        takes = (f"{min(p.names)}: {_dtype(p)}{p.partial_shape}" for p in network.inputs if p.names)
        raise UsageError(
            f"{ir} takes {'; '.join(takes)}, but the model is given "
            f"{'; '.join(map(str, ports))}. Give this model's IR, or its sizes with --shape."
        )


def _is_half(op: Any) -> bool:
    return bool(op.get_type_name() == "Constant" and op.get_element_type() == ov.Type.f16)


def _is_quantised(op: Any) -> bool:
    if op.get_type_name() in ("FakeQuantize", "FakeConvert"):
        return True
    source = op.input_value(0).get_node() if op.get_type_name() == "Convert" else None
    return bool(
        source is not None
        and source.get_type_name() == "Constant"
        and op.get_element_type().is_real()
        and _NARROW_WEIGHTS.fullmatch(source.get_element_type().get_type_name())
    )

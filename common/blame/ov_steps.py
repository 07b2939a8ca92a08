"""In a worker: run an IR one op at a time."""

from pathlib import Path
from typing import Any

import openvino as ov
from openvino._pyopenvino import op as ops  # these two have no public name in 2024.6
from openvino._pyopenvino import passes

from common.blame.protocol import STAGE_OF, RunOpByOp, Stepped
from common.core.cell import Cell
from common.core.errors import LayercheckError
from common.core.tensors import Arrays, load_arrays, save_arrays
from common.engines import ov_ports, ov_run, ov_tensors
from common.engines.execution import answer_file
from common.engines.protocol import announce

_PLUMBING = ("Parameter", "Constant", "Result", "Convert", "Identity")


def run(job: RunOpByOp) -> Stepped:
    model = ov_run.core().read_model(job.ir)
    ov_ports.require_data(model, job.program)
    inputs, outputs = (
        ov_ports.inputs_of(model, job.program),
        ov_ports.outputs_of(model, job.program),
    )
    if model.get_variables() or len(model.outputs) < len(outputs) or not (inputs or outputs):
        raise LayercheckError("it has state, or is not the whole graph")
    stepper = _Stepper(model, job.on_plugin)
    for call, file in enumerate(job.calls):
        values = stepper.values(inputs, load_arrays(Path(file)))
        answers = {name: ov_tensors.to_array(values[_key(port)]) for name, port in outputs.items()}
        save_arrays(answer_file(Path(job.folder), call), answers)
    return stepper.stepped


class _Stepper:
    def __init__(self, model: Any, on_plugin: bool) -> None:
        self.stepped, self._on_plugin = Stepped(), on_plugin
        # Noted first, since each op is then cut off from its sources.
        self._ops = [(op, op.input_values()) for op in model.get_ordered_ops()]
        self.stepped.ops = sum(op.get_type_name() not in _PLUMBING for op, _ in self._ops)

    def values(self, ports: ov_ports.Matches, inputs: Arrays) -> dict[tuple[int, int], Any]:
        """Of every tensor that the inputs reach."""
        announce(STAGE_OF["invalid"])
        values = {_key(port): _fed(port, inputs[name]) for name, port in ports.items()}
        for op, sources in self._ops:
            if op.get_type_name() == "Parameter" or any(_key(s) not in values for s in sources):
                continue
            operands = [values[_key(source)] for source in sources]
            if op.get_type_name() == "Result":
                results = operands
            else:
                constant = [s.get_node().get_type_name() == "Constant" for s in sources]
                results = self._compute(op, operands, constant)
            values |= dict(zip(map(_key, op.outputs()), results, strict=True))
        return values

    def _compute(self, op: Any, operands: list[Any], constant: list[bool]) -> list[Any]:
        announce(STAGE_OF["invalid"])
        _connect(op, list(map(ops.Constant, operands)))
        is_static = all(port.partial_shape.is_static for port in op.outputs())
        refusal = None
        if not (self._on_plugin and operands):
            announce(STAGE_OF["reference"])
            try:
                if results := _evaluated(op) or _folded(op):
                    return results
            except RuntimeError as error:
                refusal = _gist(error)
        announce(STAGE_OF["plugin"])
        try:
            results, has_own_kernel = _on_plugin(op, operands, constant)
        except RuntimeError as error:
            if refusal and refusal not in str(error):  # so two kernels refuse it, and not one twice
                announce(STAGE_OF["invalid"])
            raise
        if not (_is_for_strings(op) or (self._on_plugin and has_own_kernel)):
            self.stepped.unchecked.append(op.get_type_name())
            self.stepped.sizes_checked &= is_static
        return results


def _evaluated(op: Any) -> list[Any]:
    """Through a model, since an op may hand back other tensors than Python gave it."""
    results = [
        ov.Tensor(port.element_type, port.shape if port.partial_shape.is_static else [0])
        for port in op.outputs()
    ]
    try:
        ov.Model(op.outputs(), []).evaluate(results, [])
    except RuntimeError as error:
        if "Evaluation failed on" in str(error):  # it has no kernel for these types
            return []
        raise
    return results


def _folded(op: Any) -> list[Any]:
    """Some ops have no `evaluate`, or none for this type, and can still be folded."""
    model, manager = ov.Model(op.outputs(), []), passes.Manager()
    manager.register_pass(passes.ConstantFolding())
    manager.run_passes(model)
    nodes = [result.input_value(0).get_node() for result in model.get_results()]
    if any(node.get_type_name() != "Constant" for node in nodes):
        return []
    return [tensor for node in nodes for tensor in _evaluated(node)]


def _on_plugin(op: Any, operands: list[Any], constant: list[bool]) -> tuple[list[Any], bool]:
    """Also says whether the plugin has a kernel of its own, or only calls the reference one."""
    fed = [place for place, fixed in enumerate(constant) if not fixed] or [0]  # or it is folded
    parameters = {
        place: ops.Parameter(operands[place].element_type, ov.PartialShape(operands[place].shape))
        for place in fed
    }
    _connect(op, [parameters.get(n) or ops.Constant(x) for n, x in enumerate(operands)])
    compiled = ov_run.compile_model(ov.Model(op.outputs(), list(parameters.values())), Cell())
    request = compiled.create_infer_request()
    for number, place in enumerate(fed):
        request.set_input_tensor(number, operands[place])
    ov_run.run(compiled, request)
    layers = compiled.get_runtime_model().get_ops()
    kinds = {layer.get_rt_info()["layerType"].astype(str) for layer in layers}
    results = list(map(_copy, request.output_tensors))
    return results, "Reference" not in kinds


def _is_for_strings(op: Any) -> bool:
    """The tokenizers' ops are made for their translators, and count as a part of them."""
    is_theirs = op.type_info.version_id in ("extension", "openvino_tokenizers")
    return is_theirs or op.get_type_name().startswith("StringTensor")


def _copy(tensor: Any) -> Any:
    return ov_tensors.to_tensor(ov_tensors.to_array(tensor), tensor.element_type)


def _gist(error: Exception) -> str:
    return str(error).strip().splitlines()[-1]


def _connect(op: Any, sources: list[Any]) -> None:
    for port, source in zip(op.inputs(), sources, strict=True):
        port.replace_source_output(source.output(0))
    op.validate_and_infer_types()


def _fed(port: Any, array: Any) -> Any:
    if not port.partial_shape.compatible(ov.PartialShape(list(array.shape))):
        raise LayercheckError(f"it takes {port.partial_shape}, and not {list(array.shape)}")
    return ov_tensors.to_tensor(array, port.element_type)


def _key(port: Any) -> tuple[int, int]:
    return port.get_node().get_instance_id(), port.get_index()

"""In a worker: run an IR one op at a time."""

from pathlib import Path
from typing import Any

import openvino as ov

from common.blame.protocol import STAGE_OF, Step, Stepped
from common.core.cell import Cell
from common.core.errors import LayercheckError
from common.core.tensors import Arrays, load_arrays, save_arrays
from common.engines import ov_ports, ov_run, ov_tensors
from common.engines.execution import answer_file
from common.engines.protocol import announce


def run(job: Step) -> Stepped:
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
        _connect(op, list(map(ov.op.Constant, operands)))
        is_static = all(port.partial_shape.is_static for port in op.outputs())
        if not (self._on_plugin and operands):
            announce(STAGE_OF["reference"])
            if (results := _on_reference(op, operands)) is not None:
                return results
        announce(STAGE_OF["plugin"])
        results, has_own_kernel = _on_plugin(op, operands, constant)
        if not (self._on_plugin and has_own_kernel):
            self.stepped.unchecked.append(op.get_type_name())
            self.stepped.sizes_checked &= is_static
        return results


def _on_reference(op: Any, operands: list[Any]) -> list[Any] | None:
    results = [
        ov.Tensor(port.element_type, port.shape if port.partial_shape.is_static else [0])
        for port in op.outputs()
    ]
    return results if op.evaluate(results, operands) else None


def _on_plugin(op: Any, operands: list[Any], constant: list[bool]) -> tuple[list[Any], bool]:
    """Also says whether the plugin has a kernel of its own, or only calls the reference one."""
    fed = [place for place, fixed in enumerate(constant) if not fixed] or [0]  # or it is folded
    parameters = {
        place: ov.op.Parameter(operands[place].element_type, ov.PartialShape(operands[place].shape))
        for place in fed
    }
    _connect(op, [parameters.get(n) or ov.op.Constant(x) for n, x in enumerate(operands)])
    compiled = ov_run.compile_model(ov.Model(op.outputs(), list(parameters.values())), Cell())
    request = compiled.create_infer_request()
    for number, place in enumerate(fed):
        request.set_input_tensor(number, operands[place])
    ov_run.run(compiled, request)
    layers = compiled.get_runtime_model().get_ops()
    kinds = {layer.get_rt_info()["layerType"].astype(str) for layer in layers}
    results = [
        ov_tensors.to_tensor(ov_tensors.to_array(x), x.element_type) for x in request.output_tensors
    ]
    # An op of an extension has no other definition than its kernel.
    return results, "Reference" not in kinds or op.type_info.version_id == "extension"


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

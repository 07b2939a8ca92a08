"""In a worker: converts a rewritten graph, and gives it the user's ports and real state."""

import importlib
from pathlib import Path
from typing import Any

import numpy as np
import openvino as ov
import openvino.opset13 as opset

from common.core.port import Port
from common.core.program import REPAIR_SCOPE
from common.core.tensors import Arrays, load_arrays
from common.engines import ov_ports, ov_run
from common.engines.jobs import converter_module
from common.engines.runner import COMPRESSED, PLAIN
from common.fix.protocol import Assemble, Names, Naming, ReadNaming
from common.graph.outline import STATE


def naming(job: ReadNaming) -> Naming:
    if job.ir:
        model = ov_run.core().read_model(job.ir)
    else:
        frontend = ov.frontend.FrontEndManager().load_by_framework("tf")
        model = frontend.convert_partially(frontend.load(job.program.path))
    return Naming(
        _in_order(ov_ports.inputs_of(model, job.program), model.inputs),
        _in_order(ov_ports.outputs_of(model, job.program), model.outputs),
    )


def _in_order(matches: ov_ports.Matches, ports: list[Any]) -> Names:
    return {
        name: sorted(port.names) for port in ports for name, own in matches.items() if own == port
    }


def assemble(job: Assemble) -> list[str]:
    program, wiring = job.program, job.wiring
    model = importlib.import_module(converter_module(job.frontend)).convert(
        program, Path(job.folder)
    )
    fed, made = (
        {name: port.node for port in reversed(ports) for name in port.names}
        for ports in (model.inputs, model.outputs)
    )
    if lost := [name for name, tensor in wiring.outputs.items() if tensor not in made]:
        return lost
    parameters = {name: fed[tensor] for name, tensor in wiring.inputs.items() if tensor in fed}
    sources = {name: made[tensor].input(0) for name, tensor in wiring.outputs.items()}
    sinks = _with_state(parameters, sources, load_arrays(Path(job.first_call)))
    for port in program.inputs:
        if port.name in job.naming.inputs and port.name not in parameters:
            parameters[port.name] = _unread(port)
    inputs = _names(job.naming.inputs, [p for p in program.inputs if p.name in parameters], job)
    outputs = _names(job.naming.outputs, program.outputs, job)
    ends = [sources[name].get_source_output() for name in outputs]
    for port in (*model.outputs, *ends, *(each.output(0) for each in parameters.values())):
        port.get_tensor().set_names(set())
    results = list(map(opset.result, ends))
    whole = ov.Model(results, sinks, [parameters[name] for name in inputs], model.friendly_name)
    _rename(whole, inputs, outputs)
    ov_run.save(whole, Path(job.folder, PLAIN), compress=False)
    ov_run.save(whole, Path(job.folder, COMPRESSED), compress=True)
    return []


def _with_state(parameters: dict[str, Any], sources: dict[str, Any], first: Arrays) -> list[Any]:
    """Each variable is read in place of its input, and what was its output is assigned to it."""
    sinks = []
    for name in (name for name in sources if name.startswith(STATE) and name in parameters):
        parameter, described = parameters.pop(name), ov.op.util.VariableInfo()
        described.variable_id = name.removeprefix(STATE)
        described.data_type = parameter.element_type
        described.data_shape = parameter.partial_shape
        variable = ov.op.util.Variable(described)
        start = opset.constant(np.array(first[name]), name=f"{described.variable_id}{REPAIR_SCOPE}")
        parameter.output(0).replace(opset.read_value(start, variable).output(0))
        # `assign` takes a node, and the new value may be one of a node's several outputs.
        written = opset.convert(sources[name].get_source_output(), parameter.element_type)
        sinks.append(opset.assign(written, variable))
    return sinks


def _unread(port: Port) -> Any:
    shape = ov.PartialShape.dynamic() if port.shape is None else ov.PartialShape(list(port.shape))
    return opset.parameter(
        shape, ov.Type.string if port.dtype == "string" else np.dtype(port.dtype)
    )


def _names(known: Names, ports: list[Port], job: Assemble) -> Names:
    """The converter's names for each port, minus those that belong to another port."""
    program = job.program
    spelled = {
        port.name: {port.name, port.tensor, f"{port.name}:0"}
        for port in (*program.inputs, *program.outputs)
    }
    names = {}
    for port in ports:
        others = {word for name, words in spelled.items() if name != port.name for word in words}
        own = [name for name in known.get(port.name, ()) if name not in others - spelled[port.name]]
        is_there = any(name.removesuffix(":0") == port.name.removesuffix(":0") for name in own)
        names[port.name] = own if is_there else [port.name if job.has_signature else port.tensor]
    return {name: names[name] for name in (*known, *names) if name in names}


def _rename(model: Any, inputs: Names, outputs: Names) -> None:
    named = [*zip(model.inputs, inputs.values(), strict=True)]
    named += zip(model.outputs, outputs.values(), strict=True)
    taken = {name for _, names in named for name in names}
    for port in (port for node in model.get_ops() for port in node.outputs()):
        port.get_tensor().set_names(port.get_names() - taken)
    for port, _ in named:  # a new model gives names to the ports that have none
        port.get_tensor().set_names(set())
    for port, names in named:
        port.get_tensor().add_names(set(names))
        port.node.friendly_name = names[0]

"""In a worker: a quantised IR as a row of layers, each of which can be watched, or fed by itself.

A layer ends at a quantiser, or else at an op with quantised weights. Kernels end there too, so to
look at these tensors stops few fusions.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import openvino as ov

from common.core.tensors import Array, load_arrays
from common.engines import ov_ports, ov_quantised, ov_run, ov_tensors
from common.engines.ov_quantised import QuantisedGraph, Quantiser, key, opset
from common.engines.protocol import announce
from common.model.quantised.protocol import IrCalls

_ONLY_MOVES = ("Convert", "Parameter", "Reshape", "Squeeze", "Transpose", "Unsqueeze")


@dataclass(frozen=True, eq=False)
class QuantisedLayer:
    end: Any
    quantiser: Quantiser | None
    ops: list[Any]  # without the quantiser, the last first
    weighted: list[Any]  # those of them that read quantised weights
    fed_by: list[Quantiser]

    @property
    def main(self) -> Any:
        """The op after which it is named."""
        working = [op for op in self.ops if op.get_type_name() not in _ONLY_MOVES]
        inputs = [op for op in self.ops if op.get_type_name() == "Parameter"]
        return [*self.weighted[-1:], *working[-1:], *inputs, self.end][0]

    @property
    def is_input(self) -> bool:
        kinds = [op.get_type_name() for op in self.ops]
        return "Parameter" in kinds and not (self.weighted or self.fed_by)


def layers_of(graph: QuantisedGraph) -> list[QuantisedLayer]:
    ends = {
        key(node): node
        for node in graph.computing
        if key(node) in graph.quantisers or _ends_with_its_weights(graph, node)
    }
    layers, taken = [], set(ends)
    for number, end in ends.items():
        quantiser, pending, fed_by = graph.quantisers.get(number), [end], []
        ops = [] if quantiser else [end]
        while pending:
            for port in pending.pop().input_values():
                if (source := key(port.node)) in graph.quantisers:
                    fed_by.append(graph.quantisers[source])
                elif not (source in taken or graph.is_constant(port) or _is_shape(port.node)):
                    taken.add(source)
                    ops.append(port.node)
                    pending.append(port.node)
        weighted = [op for op in ops if graph.weights_of(op)]
        layers.append(QuantisedLayer(end, quantiser, ops, weighted, fed_by))
    return layers


def readers_of(node: Any) -> list[Any]:
    readers = (each.get_node() for port in node.outputs() for each in port.get_target_inputs())
    return [reader for reader in readers if not _is_shape(reader)]


def _is_shape(node: Any) -> bool:
    return bool(node.get_type_name() == "ShapeOf")


def _ends_with_its_weights(graph: QuantisedGraph, node: Any) -> bool:
    if node.get_type_name() == "Result" or not graph.weights_of(node):
        return False
    if not node.get_output_element_type(0).is_real():
        return False
    while len(readers := readers_of(node)) == 1 and not graph.weights_of(node := readers[0]):
        if key(node) in graph.quantisers:
            return False
    return True


class Watched:
    """One reading of an IR, which gives the values of some inner tensors in each call."""

    def __init__(self, calls: IrCalls) -> None:
        self._calls = calls
        self.graph = QuantisedGraph(ov_run.core().read_model(calls.ir))
        self.layers = layers_of(self.graph)
        self._own_inputs = len(self.graph.model.inputs)
        self._results: list[Any] = []

    def watch(self, ports: Sequence[Any]) -> None:
        """Through a fence, since the plugin cannot drop a 16-bit quantiser that is an output."""
        zero = np.zeros(1, np.int32)
        for port in ports:
            is_scalar = port.partial_shape.compatible(ov.PartialShape([]))
            self._results.append(opset.result(port if is_scalar else opset.roll(port, zero, zero)))

    def cut_apart(self) -> None:
        """What reads a layer's result now reads a new input."""
        for layer in self.layers:
            port = layer.end.output(0)
            fed = opset.parameter(port.partial_shape, port.element_type)
            for reader in port.get_target_inputs():
                reader.replace_source_output(fed.output(0))
            self.graph.model.add_parameters([fed])

    def compile(self, in_floats: bool) -> None:
        model, calls = self.graph.model, self._calls
        self._first = len(model.outputs)
        model.add_results(self._results)
        if in_floats:
            ov_quantised.compute_in_floats(model)
        as_it_was = SimpleNamespace(inputs=model.inputs[: self._own_inputs])
        places = ov_ports.inputs_of(as_it_was, calls.program)
        announce("compile")
        self.compiled = ov_run.compile_model(model, calls.cell)
        self._request = self.compiled.create_infer_request()
        self._inputs = {
            name: self.compiled.input(model.inputs.index(port)) for name, port in places.items()
        }

    def run(self, file: str, added_inputs: Sequence[Array] = ()) -> list[Array]:
        """The arrays are views, which the next call overwrites."""
        announce("infer")
        ov_run.bind(self._request, self._inputs, load_arrays(Path(file)))
        for port, values in zip(
            self.compiled.inputs[self._own_inputs :], added_inputs, strict=True
        ):
            self._request.set_tensor(port, ov_tensors.to_tensor(values, port.element_type))
        ov_run.run(self.compiled, self._request)
        watched = range(self._first, self._first + len(self._results))
        return [ov_tensors.view(self._request.get_output_tensor(place)) for place in watched]

    def reset_state(self) -> None:
        self._request.reset_state()

    def outputs(self) -> dict[str, Array]:
        """Of the last call, if nothing else is watched."""
        return ov_run.read(self._request, ov_ports.outputs_of(self.compiled, self._calls.program))

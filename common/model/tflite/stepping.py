"""Runs a TFLite file one operator at a time, so that any tensor can be read, moved or replaced."""

from collections.abc import Mapping, Sequence

import numpy as np

from common.core.tensors import Array
from common.model.tflite.jitter import Jitter
from common.tflite import file as stored
from common.tflite.file import Operator, TfliteFile
from common.tflite.kernels import Kernels
from common.tflite.parts import Dataflow

Values = dict[int, Array]  # by each tensor's place in one subgraph


class Stepper:
    """It raises InexpressibleError where TFLite refuses some data."""

    def __init__(self, file: TfliteFile, subgraph: int = 0) -> None:
        self.wiring = Dataflow(file, subgraph)
        self._kernels: dict[int, Kernels] = {}
        self._bodies: dict[int, Stepper] = {}
        self._constants: Values = {}

    def run(
        self, fed: Values, jitter: Jitter | None = None, replaced: Mapping[int, Array] | None = None
    ) -> Values:
        """All that depends on the inputs. A variable that is not fed begins at zero."""
        wiring, values = self.wiring, dict(fed)
        for place, tensor in enumerate(wiring.graph.tensors):
            if tensor.isVariable and place not in values:
                zero = stored.zero_points_of(tensor)[:1] or [0]
                values[place] = np.full(tensor.shape, zero[0], stored.dtype_of(tensor).lstrip("q"))
        for number in wiring.computing:
            op = wiring.operators[number]
            if op.builtin in ("IF", "WHILE"):
                values |= zip(op.outputs, self._through_bodies(op, values, jitter), strict=True)
            else:
                values |= self._on_its_kernel(number, values, jitter)
            values |= {place: x for place, x in (replaced or {}).items() if place in op.outputs}
        return values

    def value(self, place: int, values: Values) -> Array:
        if place not in values and place not in self._constants:
            alone = self.wiring.part([], [], [place])
            (self._constants[place],) = Kernels(alone.packed()).run([])
        return values[place] if place in values else self._constants[place]

    def call(
        self, subgraph: int, operands: Sequence[Array], jitter: Jitter | None = None
    ) -> list[Array]:
        if subgraph not in self._bodies:
            self._bodies[subgraph] = Stepper(self.wiring.file, subgraph)
        body = self._bodies[subgraph]
        inputs, outputs = map(stored.listed, (body.wiring.graph.inputs, body.wiring.graph.outputs))
        values = body.run(dict(zip(inputs, operands, strict=True)), jitter)
        return [body.value(place, values) for place in outputs]

    def _through_bodies(self, op: Operator, values: Values, jitter: Jitter | None) -> list[Array]:
        operands, options = [self.value(place, values) for place in op.inputs], op.options
        if op.builtin == "IF":
            side = "then" if operands[0].item() else "else"
            return self.call(options[f"{side}_subgraph_index"], operands[1:], jitter)
        while self.call(options["cond_subgraph_index"], operands, jitter)[0].item():
            operands = self.call(options["body_subgraph_index"], operands, jitter)
        return operands

    def _on_its_kernel(self, number: int, values: Values, jitter: Jitter | None) -> Values:
        """The kernel changes a variable in place, so that is among what it gives."""
        wiring, op = self.wiring, self.wiring.operators[number]
        taken, tensors = wiring.operands([number]), wiring.graph.tensors
        made = [*op.outputs, *(place for place in taken if tensors[place].isVariable)]
        if number not in self._kernels:
            alone = wiring.part([number], taken, made)
            self._kernels[number] = Kernels(alone.packed(), keep_inner=True)
        operands = [values[place] for place in taken]
        if jitter is None:
            return dict(zip(made, self._kernels[number].run(operands), strict=True))
        weights = (tensors[place] for place in op.inputs if place >= 0 and place not in taken)
        hybrid = any(map(stored.is_quantised, weights))
        results = self._kernels[number].run([jitter.operand(op, x, hybrid) for x in operands])
        return {
            place: jitter.result(op, x, operands) for place, x in zip(made, results, strict=True)
        }

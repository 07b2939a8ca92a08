"""In a worker: an IR's quantisers and quantised weights, and the same arithmetic in floats."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import openvino as ov

from common.core.tensors import Array

opset = getattr(ov, "opset13", None) or ov.runtime.opset13  # where 2024 releases keep it


@dataclass(frozen=True, eq=False)
class Quantiser:
    """A FakeQuantize that rounds what is computed from the inputs."""

    node: Any
    low: Array
    high: Array
    out_low: Array
    out_high: Array
    steps: int

    @property
    def step(self) -> Array:
        """In the units of its result."""
        return np.asarray((self.out_high - self.out_low) / self.steps)

    @property
    def rescales(self) -> bool:
        """As one does at the edge of a model that takes or gives whole numbers."""
        return bool(np.any(self.low != self.out_low) or np.any(self.high != self.out_high))

    def in_steps(self) -> Any:
        """Its operand, counted in steps from the low end."""
        width = np.where(self.high == self.low, np.inf, self.high - self.low)
        shifted = opset.subtract(self.node.input_value(0), self.like(self.low))
        return opset.multiply(shifted, self.like(self.steps / width))

    def from_steps(self, steps: Any, rounding: bool = True) -> Any:
        steps = opset.clamp(steps, 0.0, float(self.steps))
        steps = opset.round(steps, "half_to_even") if rounding else steps
        return opset.add(opset.multiply(steps, self.like(self.step)), self.like(self.out_low))

    def spell_out(self, rounding: bool = True) -> None:
        """Puts plain arithmetic in its place, after which no layer is run on int8 kernels."""
        substitute(self.node.output(0), self.from_steps(self.in_steps(), rounding).output(0))

    def like(self, values: Any) -> Any:
        return opset.constant(np.asarray(values, self.node.get_output_element_type(0).to_dtype()))


class QuantisedGraph:
    """Without the bodies of its loops and branches. Nodes are known by `key`."""

    def __init__(self, model: Any) -> None:
        self.model = model
        self.computing: list[Any] = []  # the nodes that depend on the inputs, in order
        self._rounded: dict[int, bool] = {}  # for each other node, whether it comes of few bits
        for node in model.get_ordered_ops():
            sources = [self._rounded.get(key(port.node)) for port in node.input_values()]
            kind = node.get_type_name()
            if kind == "Constant":
                self._rounded[key(node)] = _has_few_bits(node.get_output_element_type(0))
            elif sources and None not in sources and kind not in _NEVER_CONSTANT:
                self._rounded[key(node)] = kind == "FakeQuantize" or any(sources)
            else:
                self.computing.append(node)
        self.quantisers: dict[int, Quantiser] = {}
        for node in (node for node in self.computing if node.get_type_name() == "FakeQuantize"):
            if all(map(self.is_constant, limits := node.input_values()[1:])):
                low, high, out_low, out_high = map(values_of, limits)
                steps = node.get_attributes()["levels"] - 1
                self.quantisers[key(node)] = Quantiser(node, low, high, out_low, out_high, steps)

    def is_constant(self, port: Any) -> bool:
        return key(port.node) in self._rounded

    def weights_of(self, node: Any) -> list[Any]:
        """Its inputs that read floats which are made of quantised constants."""
        return [
            each
            for each in node.inputs()
            if self._rounded.get(key(each.get_source_output().node))
            and each.get_element_type().is_real()
        ]

    def fold_weights(self, node: Any) -> None:
        """The same values, held as floats."""
        for each in self.weights_of(node):
            each.replace_source_output(
                opset.constant(values_of(each.get_source_output())).output(0)
            )


_NEVER_CONSTANT = ("ReadValue", "Assign", "RandomUniform", "Result", "Loop", "TensorIterator", "If")


def compute_in_floats(model: Any) -> None:
    """Changes the model, but not what it says. No int8 kernel then has a part in it."""
    graph = QuantisedGraph(model)
    for node in graph.computing:
        graph.fold_weights(node)
        for body in bodies_of(node):
            compute_in_floats(body)
    for quantiser in graph.quantisers.values():
        quantiser.spell_out()


def key(node: Any) -> int:
    return int(node.get_instance_id())


def values_of(port: Any) -> Array:
    """Of a constant, or of what is computed from constants alone."""
    if port.node.get_type_name() == "Constant":
        return np.array(port.node.data)
    answer, result = ov.Tensor(port.element_type, port.shape), opset.result(port)
    if not ov.Model([result], []).evaluate([answer], []):
        raise RuntimeError(f"the constant {port.node.friendly_name} cannot be worked out")
    return np.array(answer.data)


def substitute(old: Any, new: Any) -> None:
    """Whatever read the old port reads the new one. An output of the model keeps its names."""
    names = old.get_names()
    for reader in old.get_target_inputs():
        reader.replace_source_output(new)
    new.get_tensor().add_names(names)


def _has_few_bits(element_type: Any) -> bool:
    return bool(element_type.bitwidth <= 8 and element_type != ov.Type.boolean)


def bodies_of(node: Any) -> Iterator[Any]:
    for getter in ("get_function", "get_then_body", "get_else_body"):
        with contextlib.suppress(AttributeError):
            yield getattr(node, getter)()

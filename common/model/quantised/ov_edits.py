"""In a worker: returning a quantised IR's layers to float, or keeping them off int8 kernels."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from common.core.tensors import Array
from common.engines import ov_run
from common.engines.ov_quantised import QuantisedGraph, Quantiser, opset, substitute, values_of
from common.model.quantised.ov_layers import QuantisedLayer, layers_of, readers_of
from common.model.quantised.ov_strays import GROUP_SIZE
from common.model.quantised.protocol import SaveEdited, Unquantised

BETTER_FIT = 0.7  # of the distance; a scale for each channel brings any weights a little nearer
MOST_ROUNDING = 0.25  # of a weight's norm, which four bits stay within


def save(job: SaveEdited) -> None:
    graph = QuantisedGraph(ov_run.core().read_model(job.ir))
    layers, edits = layers_of(graph), job.edits
    if edits.to_float:
        undoing = Undoing(graph, job.unquantised)
        for place in edits.to_float:
            undoing.return_to_float(layers[place])
    quantisers: list[Quantiser | None] = []
    for layer in (layers[place] for place in edits.off_int8):
        # The least that may do. If the layer still strays, the next edit takes the next step.
        for op in layer.weighted:
            graph.fold_weights(op)
        quantisers += [] if layer.weighted else layer.fed_by or [layer.quantiser]
    for quantiser in dict.fromkeys(filter(None, quantisers)):
        quantiser.spell_out()
    if edits.no_dynamic_quantisation:
        graph.model.set_rt_info("0", ["runtime_options", GROUP_SIZE])
    ov_run.save(graph.model, Path(job.to), compress=False)


class Undoing:
    """Weights are found in the float model by their values, since conversions differ in names."""

    def __init__(self, graph: QuantisedGraph, how: Unquantised) -> None:
        self._graph, self._how = graph, how
        self._candidates: dict[tuple[str, tuple[int, ...]], list[Any]] = defaultdict(list)
        if how.originals:
            self._floats = QuantisedGraph(ov_run.core().read_model(how.originals))
            for each in (each for node in self._floats.computing for each in node.inputs()):
                if self._floats.is_constant(each.get_source_output()):
                    self._candidates[_kind_and_shape(each)].append(each)

    def return_to_float(self, layer: QuantisedLayer) -> int:
        """Returns how many of its weights were found."""
        found = 0
        for op in layer.weighted:
            for each in self._graph.weights_of(op):
                found += self._restore(op, each)
        if (quantiser := layer.quantiser) and not quantiser.rescales:
            if self._how.keeps_clipping:
                quantiser.spell_out(rounding=False)
            else:
                substitute(quantiser.node.output(0), quantiser.node.input_value(0))
        return found

    def _restore(self, op: Any, weights: Any) -> bool:
        candidates = self._candidates[_kind_and_shape(weights)]
        if not candidates:
            return False
        rounded = values_of(weights.get_source_output()).astype(np.float32)
        fits = ((each, *_fitted(each, rounded)) for each in candidates)
        original, values, is_rescaled = min(fits, key=lambda fit: np.linalg.norm(fit[1] - rounded))
        if not np.linalg.norm(values - rounded) <= MOST_ROUNDING * np.linalg.norm(rounded):
            return False
        _set(weights, values)
        if not is_rescaled:
            self._restore_bias(op, original.get_node())
        return True

    def _restore_bias(self, op: Any, original: Any) -> None:
        """NNCF shifts it, to make up for the rounding of the weights."""
        ours, theirs = _bias_after(self._graph, op), _bias_after(self._floats, original)
        if ours is not None and theirs is not None and ours.get_shape() == theirs.get_shape():
            _set(ours, values_of(theirs.get_source_output()))


def _kind_and_shape(operand: Any) -> tuple[str, tuple[int, ...]]:
    shape = operand.get_partial_shape()
    return operand.get_node().get_type_name(), tuple(shape.to_shape()) if shape.is_static else ()


def _bias_after(graph: QuantisedGraph, op: Any) -> Any:
    readers = readers_of(op)
    operands = readers[0].inputs() if [x.get_type_name() for x in readers] == ["Add"] else ()
    return next((each for each in operands if graph.is_constant(each.get_source_output())), None)


def _fitted(original: Any, rounded: Array) -> tuple[Array, bool]:
    """Its values, and whether they had to be scaled by channel, as SmoothQuant and AWQ do."""
    best = values = values_of(original.get_source_output()).astype(np.float32)
    distance = BETTER_FIT * np.linalg.norm(values - rounded)
    for axis in (-1, -2) if values.ndim == 2 and min(values.shape) > 2 else ():
        squares = np.square(values).sum(axis, keepdims=True)
        scaled = (
            values * (values * rounded).sum(axis, keepdims=True) / np.where(squares, squares, 1)
        )
        if np.linalg.norm(scaled - rounded) < distance:
            best, distance = scaled, np.linalg.norm(scaled - rounded)
    return best, best is not values


def _set(operand: Any, values: Array) -> None:
    held = values.astype(operand.get_element_type().to_dtype())
    operand.replace_source_output(opset.constant(held).output(0))

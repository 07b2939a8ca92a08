"""In a worker: the noise that each layer's quantising adds, and the range that its data takes."""

import math
from dataclasses import dataclass

import numpy as np

from common.core.tensors import Array
from common.engines.ov_quantised import Quantiser
from common.model.measuring import Digest
from common.model.quantised.ov_edits import Undoing
from common.model.quantised.ov_layers import QuantisedLayer, Watched
from common.model.quantised.protocol import MeasuredLayer, MeasureLayers, Span

ACTIVATION_ENDS = (-1.0, 0.0, 1.0, 6.0)  # where TFLite's fused activations clip


@dataclass
class _Sums:
    """Of squares, over the calls."""

    signal: float = 0.0
    added: float = 0.0
    total: float = 0.0
    clipped: float = 0.0
    values: int = 0
    outside: int = 0
    lowest: float = math.inf
    highest: float = -math.inf

    def add_noise(self, exact: Array, alone: Array, in_model: Array) -> None:
        self.signal += _squares(exact)
        self.added += _squares(alone - exact)
        # Rounding can change a later size, as when it lets one more box through.
        self.total += _squares(in_model - exact) if in_model.shape == exact.shape else 0

    def add_range(self, operand: Array, low: Array, high: Array) -> None:
        finite = np.where(np.isfinite(operand), operand, 0)  # a mask's infinity is meant to clip
        beyond = finite - np.clip(finite, low, high)
        self.clipped += _squares(beyond)
        self.values += operand.size
        self.outside += int(np.count_nonzero(beyond))
        self.lowest = float(finite.min(initial=self.lowest))
        self.highest = float(finite.max(initial=self.highest))

    def of_signal(self, squares: float) -> float:
        return math.sqrt(squares / max(self.signal, squares)) if squares else 0.0


def measure(job: MeasureLayers) -> list[MeasuredLayer]:
    """It runs unquantised, quantised, and with each quantised layer on the first run's values."""
    exact, in_model, alone = (Watched(job.calls) for _ in range(3))
    layers, keeps_clipping = alone.layers, job.unquantised.keeps_clipping
    weights = [sum(len(alone.graph.weights_of(op)) for op in each.weighted) for each in layers]
    alone.cut_apart()
    for watched in (exact, in_model, alone):
        watched.watch([layer.end.output(0) for layer in watched.layers])
    rounding = {n: layer.quantiser for n, layer in enumerate(layers) if layer.quantiser}
    alone.watch([quantiser.node.input_value(0) for quantiser in rounding.values()])
    undoing = Undoing(exact.graph, job.unquantised)
    found = [undoing.return_to_float(layer) for layer in exact.layers]
    for watched in (exact, in_model, alone):
        watched.compile(in_floats=True)
    limits = {n: _limits(layers[n], each, keeps_clipping) for n, each in rounding.items()}
    sums, digests = [_Sums() for _ in layers], list[Digest]()
    for file in job.calls.inputs:
        truths, results = exact.run(file), in_model.run(file)
        own = alone.run(file, truths)
        digests = digests or [Digest.of(x) for x in (results if keeps_clipping else truths)]
        with np.errstate(all="ignore"):
            for place, each in enumerate(sums):
                each.add_noise(truths[place], own[place], results[place])
            for place, operand in zip(rounding, own[len(layers) :], strict=True):
                sums[place].add_range(operand, *limits[place])
    return [
        MeasuredLayer(
            name=layer.main.friendly_name,
            kind=layer.main.get_type_name(),
            added=each.of_signal(each.added),
            total=each.of_signal(each.total),
            digest=digests[place],
            span=_span(layer.quantiser, each, layer.is_input)
            if layer.quantiser and each.values
            else None,
            is_input=layer.is_input,
            weights=weights[place],
            originals=found[place],
        )
        for place, (layer, each) in enumerate(zip(layers, sums, strict=True))
    ]


def _limits(layer: QuantisedLayer, own: Quantiser, keeps_clipping: bool) -> tuple[Array, Array]:
    """Beyond which a value is clipped, though the model does not mean it to be."""
    low, high = np.minimum(own.low, own.high), np.maximum(own.low, own.high)
    step = (high - low) / own.steps

    def is_meant(end: Array) -> bool:
        near = (np.all(np.abs(end - each) <= step) for each in ACTIVATION_ENDS)
        return keeps_clipping and not layer.is_input and any(near)

    return (
        np.asarray(-np.inf if is_meant(low) else low),
        np.asarray(np.inf if is_meant(high) else high),
    )


def _span(own: Quantiser, sums: _Sums, reads_whole_numbers: bool) -> Span:
    ends = (own.out_low, own.out_high) if reads_whole_numbers else (own.low, own.high)
    return Span(
        calibrated=(float(np.minimum(*ends).min()), float(np.maximum(*ends).max())),
        seen=(sums.lowest, sums.highest),
        outside=sums.outside / sums.values,
        clipping=sums.of_signal(sums.clipped),
    )


def _squares(values: Array) -> float:
    return float(np.square(np.where(np.isfinite(values), values, 0), dtype=np.float64).sum())

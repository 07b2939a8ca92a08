"""In a worker: each int8 kernel against its own arithmetic, and how far right ones differ."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from common.core.tensors import Array, save_arrays
from common.engines.execution import answer_file
from common.engines.ov_quantised import QuantisedGraph, Quantiser, bodies_of, opset, substitute
from common.judge.movement import largest
from common.model.quantised.ov_layers import Watched
from common.model.quantised.protocol import Dither, IrCalls, KernelCheck, Stray

GROUP_SIZE = "DYNAMIC_QUANTIZATION_GROUP_SIZE"
MOST_STEPS = 1.01  # from the exact value: half a step for its rounding, and half for a second one
MOST_SHARE = 1e-3  # of its largest, for a result in floats. An IR may scale its weights in f16
DITHER = 0.98  # steps from end to end, which leaves alone what lies on a step, as ReLU's zeros do
SCRAMBLE = 97.37  # so that values near each other are moved differently


@dataclass
class _Tally:
    """Of one layer, over the calls."""

    quantiser: Quantiser | None
    wrong: int = 0
    values: int = 0
    worst: float = 0.0
    size: float = 0.0  # of its largest value

    @property
    def error(self) -> float:
        return self.worst if self.quantiser else self.worst / (self.size or 1)

    @property
    def strays(self) -> bool:
        return self.error > (MOST_STEPS if self.quantiser else MOST_SHARE)

    def add(self, actual: Array, exact: Array) -> None:
        step = np.abs(self.quantiser.step) if self.quantiser else np.ones(())
        with np.errstate(all="ignore"):
            errors = np.nan_to_num(
                np.abs(actual - exact) / np.where(step, step, 1), nan=1e30, posinf=1e30
            )
        errors = np.where(np.isfinite(exact), errors, 0)  # whole numbers have no answer for a NaN
        self.size = max(self.size, largest(exact))
        limit = MOST_STEPS if self.quantiser else MOST_SHARE * self.size
        self.wrong += int(np.count_nonzero(errors > limit))
        self.values += errors.size
        self.worst = max(self.worst, float(errors.max(initial=0)))


def find(calls: IrCalls) -> KernelCheck:
    """The floats get the kernels' own values for each layer's operands, so no error spreads."""
    kernels, floats = Watched(calls), Watched(calls)
    kernels.watch([layer.end.output(0) for layer in kernels.layers])
    kernels.compile(in_floats=False)
    floats.cut_apart()
    floats.watch(
        [
            (own.from_steps(own.in_steps(), rounding=False) if own else layer.end).output(0)
            for layer in floats.layers
            for own in [layer.quantiser]
        ]
    )
    floats.compile(in_floats=True)
    tallies = [_Tally(layer.quantiser) for layer in kernels.layers]
    for file in calls.inputs:
        actual = kernels.run(file)
        exact = floats.run(file, actual)
        for place, tally in enumerate(tallies):
            tally.add(actual[place], exact[place])
    strays = [
        Stray(
            n,
            layer.main.friendly_name,
            layer.main.get_type_name(),
            each.wrong,
            each.values,
            each.error,
            bool(layer.quantiser),
            bool(layer.weighted),
        )
        for n, (layer, each) in enumerate(zip(kernels.layers, tallies, strict=True))
        if each.strays
    ]
    offered = GROUP_SIZE in kernels.compiled.get_property("SUPPORTED_PROPERTIES")
    return KernelCheck(strays, int(kernels.compiled.get_property(GROUP_SIZE)) if offered else 0)


def dither(job: Dither) -> None:
    watched, phase = Watched(job.calls), opset.parameter([], np.float32)
    watched.graph.model.add_parameters([phase])
    _add_dither(watched.graph, phase)
    watched.compile(in_floats=True)
    for number, folder in enumerate(job.folders):
        watched.reset_state()
        for call, file in enumerate(job.calls.inputs):
            watched.run(file, [np.asarray(0.382 * (number + 7 * call) % 1, np.float32)])
            save_arrays(answer_file(Path(folder), call), watched.outputs())


def _add_dither(graph: QuantisedGraph, phase: Any) -> None:
    for body in (body for node in graph.computing for body in bodies_of(node)):
        _add_dither(QuantisedGraph(body), opset.constant(np.float32(0)))
    for own in graph.quantisers.values():
        steps = own.in_steps()
        turns = opset.add(
            opset.multiply(steps, own.like(SCRAMBLE)), opset.convert_like(phase, steps)
        )
        noise = opset.subtract(turns, opset.round(turns, "half_to_even"))
        moved = opset.add(steps, opset.multiply(noise, own.like(DITHER)))
        substitute(own.node.output(0), own.from_steps(moved).output(0))

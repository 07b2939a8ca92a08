"""In a worker: each int8 kernel against its own arithmetic, and how far right ones differ."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from common.core.tensors import Array, save_arrays
from common.engines.execution import answer_file
from common.engines.ov_quantised import Quantiser, opset, substitute
from common.judge.movement import largest
from common.model.quantised.ov_layers import Watched
from common.model.quantised.protocol import Dither, IrCalls, KernelCheck, Stray
from common.model.weighing import SUSPICIOUS

GROUP_SIZE = "DYNAMIC_QUANTIZATION_GROUP_SIZE"
MOST_STEPS = 1.01  # from the exact value: half a step for its rounding, and half for a second one
DITHER = 0.98  # steps from end to end, which leaves alone what lies on a step, as ReLU's zeros do
SCRAMBLE = 97.37  # so that values near each other are moved differently


@dataclass
class _Tally:
    wrong: int = 0
    values: int = 0
    error: float = 0.0

    def add(self, actual: Array, exact: Array, quantiser: Quantiser | None) -> None:
        unit = np.abs(quantiser.step) if quantiser else largest(exact)
        with np.errstate(all="ignore"):
            # Where the exact value is NaN, a kernel for whole numbers has no right answer.
            errors = np.nan_to_num(np.abs(actual - exact) / np.where(unit > 0, unit, 1), posinf=0)
        errors = np.where(np.isfinite(exact) & ~np.isfinite(actual), 1e30, errors)
        self.wrong += int(
            np.count_nonzero(errors > (MOST_STEPS if quantiser else SUSPICIOUS["f32"]))
        )
        self.values += errors.size
        self.error = max(self.error, float(errors.max(initial=0)))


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
    tallies = [_Tally() for _ in kernels.layers]
    for file in calls.inputs:
        actual = kernels.run(file)
        exact = floats.run(file, actual)
        for place, tally in enumerate(tallies):
            tally.add(actual[place], exact[place], kernels.layers[place].quantiser)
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
        if each.wrong
    ]
    offered = GROUP_SIZE in kernels.compiled.get_property("SUPPORTED_PROPERTIES")
    return KernelCheck(strays, int(kernels.compiled.get_property(GROUP_SIZE)) if offered else 0)


def dither(job: Dither) -> None:
    watched, phase = Watched(job.calls), opset.parameter([], np.float32)
    watched.graph.model.add_parameters([phase])
    for own in watched.graph.quantisers.values():
        steps = own.in_steps()
        turns = opset.add(
            opset.multiply(steps, own.like(SCRAMBLE)), opset.convert_like(phase, steps)
        )
        noise = opset.subtract(turns, opset.round(turns, "half_to_even"))
        moved = opset.add(steps, opset.multiply(noise, own.like(DITHER)))
        substitute(own.node.output(0), own.from_steps(moved).output(0))
    watched.compile(in_floats=True)
    for number, folder in enumerate(job.folders):
        watched.reset_state()
        for call, file in enumerate(job.calls.inputs):
            watched.run(file, [np.asarray(0.382 * (number + 7 * call) % 1, np.float32)])
            save_arrays(answer_file(Path(folder), call), watched.outputs())

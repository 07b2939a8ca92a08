"""What a TFLite file is fed where it takes whole numbers that stand for real ones."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from common.core.port import Port
from common.core.tensors import Array, Arrays, is_float
from common.model import sample_files, samples
from common.model.feeding import Feed, Feeding
from common.model.preparation import Preparation
from common.model.protocol import Load, Scaling
from common.model.result import OutOfRange
from common.model.tflite.uses import ends_of


@dataclass(frozen=True)
class QuantisingFeeding(Feeding):
    """Its feeds take real numbers, and it quantises them last."""

    steps: Mapping[str, Scaling] = field(default_factory=dict)

    def for_tensorflow(self, data: Arrays) -> Arrays:
        real = super().for_tensorflow(data)
        return real | {name: _quantised(real[name], step) for name, step in self.steps.items()}

    def clipped(self, calls: Sequence[Arrays]) -> list[OutOfRange]:
        """For each input, what its range does to the data of these calls."""
        reals, found = [Feeding.for_tensorflow(self, data) for data in calls], []
        for name, step in self.steps.items() if calls else ():
            values = np.concatenate([real[name].ravel() for real in reals]).astype(np.float64)
            values, (low, high) = values[np.isfinite(values)], ends_of(step)
            if size := math.sqrt(np.square(values).sum()):
                beyond = values - np.clip(values, low, high)
                noise = values - step.real(_quantised(values, step))
                shares = (float(np.linalg.norm(each)) / size for each in (beyond, noise))
                seen, outside = (
                    (float(values.min()), float(values.max())),
                    float(np.mean(beyond != 0)),
                )
                found.append(OutOfRange(name, "input", (low, high), seen, outside, *shares))
        return found

    def notes(self) -> list[str]:
        quantised = (
            f"{name} takes {step.dtype}, so the data was quantised by the file's own scale."
            for name, step in self.steps.items()
        )
        return [*super().notes(), *quantised]


def feeding_for(
    ports: Sequence[Port], steps: Mapping[str, Scaling], request: Load
) -> tuple[list[Port], Feeding]:
    """Also returns the ports, with the sizes that the user or the user's IR fixes."""
    ports, generated = samples.with_shapes(ports, request.shapes), not request.data
    real = {name: step for name, step in steps.items() if _is_real(name, ports, request)}
    preparation = request.preparation
    if not real:
        feeding = Feeding.of(ports, request.ir_inputs, preparation, request.raw, generated)
        return [feed.model for feed in feeding.feeds], feeding
    sized = Feeding.of(ports, request.ir_inputs, Preparation(), False, generated)
    ports = [feed.model for feed in sized.feeds]
    taken = [replace(port, dtype="float32") if port.name in real else port for port in ports]
    return ports, QuantisingFeeding([Feed(x, x.dtype) for x in taken], preparation, False, real)


def _is_real(name: str, ports: Sequence[Port], request: Load) -> bool:
    """Integers are taken as they are, unless they are to be scaled, or are pixels for int8."""
    if not request.data or request.preparation.shifts:
        return True
    file = Path(request.data[0])
    if sample_files.is_image(file):
        return ports[0].dtype != "uint8"
    named = samples.by_port(sample_files.load(file, ports, None), ports, str(file))
    return name in named and is_float(named[name])


def _quantised(values: Array, step: Scaling) -> Array:
    whole = np.iinfo(step.dtype)
    steps = np.round(np.nan_to_num(values) / step.scale) + step.zero
    return np.asarray(np.clip(steps, whole.min, whole.max)).astype(step.dtype)

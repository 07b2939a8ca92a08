"""What the workers are asked for the figures that give no verdict: times, and inner tensors."""

import msgspec
import numpy as np

from common.core.cell import Cell
from common.core.program import Program
from common.core.tensors import Array
from common.model.result import SlowLayer
from common.model.stopwatch import Latency


class Operation(msgspec.Struct, frozen=True):
    """An input of the flat graph, or a node that computes something from the inputs' values."""

    label: str
    op: str
    sources: list[int]  # operations, by their places
    tensor: str | None  # its first result of floats that can be fetched, unless that is random
    calibrated: tuple[float, float] | None = None  # the range of that result, if it is quantised


class Digest(msgspec.Struct, frozen=True):
    """Of a tensor's finite values. It is the same in any layout."""

    size: int
    low: float
    high: float
    mean: float
    mean_magnitude: float

    @classmethod
    def of(cls, tensor: Array) -> "Digest":
        finite = np.isfinite(tensor)
        values = tensor if finite.all() else tensor[finite]
        if not values.size:
            return cls(tensor.size, 0, 0, 0, 0)
        with np.errstate(all="ignore"):
            means = np.nan_to_num([each.mean(dtype=np.float64) for each in (values, abs(values))])
        return cls(tensor.size, float(values.min()), float(values.max()), *map(float, means))

    @property
    def largest(self) -> float:
        return max(-self.low, self.high)


class ListOperations(msgspec.Struct, frozen=True):
    """Each comes after its sources."""

    graph: str

    def run(self) -> list[Operation]:
        from common.model import seam

        return seam.inner_tensors(self.graph).operations(self.graph)


class DigestTensors(msgspec.Struct, frozen=True):
    graph: str
    inputs: str  # a file
    tensors: list[str]

    def run(self) -> dict[str, Digest]:
        from common.model import seam

        return seam.inner_tensors(self.graph).digests(self)


class Expose(msgspec.Struct, frozen=True):
    """Save a frozen graph whose outputs are these tensors, and TensorFlow's values for them."""

    graph: str
    inputs: str
    tensors: dict[str, str]  # by the names of the outputs
    folder: str

    def run(self) -> Program:
        from common.model import seam

        return seam.inner_tensors(self.graph).expose(self)


class TimeTensorFlow(msgspec.Struct, frozen=True):
    model: str
    trust: bool
    inputs: str
    scratch: str

    def run(self) -> Latency:
        from common.model import tf_deployed

        return tf_deployed.latency(self)


class TimeTflite(msgspec.Struct, frozen=True):
    model: str
    inputs: str
    names: list[str]  # of the file's inputs, in its order

    def run(self) -> Latency:
        from common.model.tflite import loading

        return loading.latency(self)


class IrCall(msgspec.Struct, frozen=True):
    program: Program
    ir: str
    cell: Cell
    inputs: str


class TimeOpenVino(msgspec.Struct, frozen=True):
    call: IrCall

    def run(self) -> Latency:
        from common.model import ov_measure

        return ov_measure.latency(self.call)


class Profile(msgspec.Struct, frozen=True):
    """The slowest first, by the IR's names."""

    call: IrCall

    def run(self) -> list[SlowLayer]:
        from common.model import ov_measure

        return ov_measure.profile(self.call)


class Trail(msgspec.Struct, frozen=True):
    """A layer's result, and then those of the next few layers."""

    kind: str
    digests: list[Digest]


class Follow(msgspec.Struct, frozen=True):
    call: IrCall
    layers: list[str]

    def run(self) -> dict[str, Trail]:
        from common.model import ov_measure

        return ov_measure.follow(self.call, self.layers)

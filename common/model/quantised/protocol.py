"""What OpenVINO's worker is asked about a quantised IR. A layer is known by its place in order."""

import msgspec

from common.core.cell import Cell
from common.core.program import Program
from common.model.measuring import Digest


class IrCalls(msgspec.Struct, frozen=True):
    program: Program
    ir: str
    cell: Cell
    inputs: list[str]  # a file for each call


class Unquantised(msgspec.Struct, frozen=True):
    """How to undo a layer's quantising."""

    originals: str | None  # an IR of the float model, which has the weights as they were
    keeps_clipping: bool  # TFLite leaves a ReLU out where a tensor's range does the same


class Stray(msgspec.Struct, frozen=True):
    """A layer whose kernel gives something else than its own arithmetic, from the same operands."""

    place: int
    name: str
    kind: str
    wrong: int  # values
    values: int
    error: float  # the largest, in steps if the layer ends in a quantiser, or else over its largest
    in_steps: bool
    has_weights: bool
    dynamic: bool = False  # it is right once the plugin's dynamic quantisation is off


class KernelCheck(msgspec.Struct, frozen=True):
    strays: list[Stray]
    group_size: int  # of the dynamic quantisation that was in force, or 0


class FindStrays(msgspec.Struct, frozen=True):
    calls: IrCalls

    def run(self) -> KernelCheck:
        from common.model.quantised import ov_strays

        return ov_strays.find(self.calls)


class Dither(msgspec.Struct, frozen=True):
    """Makes the calls in floats, once for each folder, with many values rounded the other way."""

    calls: IrCalls
    folders: list[str]

    def run(self) -> None:
        from common.model.quantised import ov_strays

        ov_strays.dither(self)


class Span(msgspec.Struct, frozen=True):
    """A quantiser's range, beside the values that it was given."""

    calibrated: tuple[float, float]
    seen: tuple[float, float]
    outside: float  # the share of the values
    clipping: float  # what that takes from them, as MeasuredLayer.added is given


class MeasuredLayer(msgspec.Struct, frozen=True):
    name: str  # in the IR
    kind: str
    added: (
        float  # its own noise, from operands with none, over its result: both as root mean squares
    )
    total: float  # the same, with what it inherits
    digest: Digest  # of its result in the first call
    span: Span | None
    is_input: bool  # it only quantises what the model is given
    weights: int
    originals: int  # how many of those the float model was seen to have


class MeasureLayers(msgspec.Struct, frozen=True):
    calls: IrCalls
    unquantised: Unquantised

    def run(self) -> list[MeasuredLayer]:
        from common.model.quantised import ov_noise

        return ov_noise.measure(self)


class LayerEdits(msgspec.Struct, frozen=True):
    to_float: list[int] = []  # these are no longer quantised
    off_int8: list[int] = []  # these compute the same, on kernels for floats
    no_dynamic_quantisation: bool = False


class SaveEdited(msgspec.Struct, frozen=True):
    ir: str
    to: str
    edits: LayerEdits
    unquantised: Unquantised

    def run(self) -> None:
        from common.model.quantised import ov_edits

        ov_edits.save(self)

"""What the model check asks of the worker that gives the right answers. Arrays travel in files."""

from pathlib import Path

import msgspec
import numpy as np

from common.core.arithmetic import Arithmetic
from common.core.port import Port
from common.core.program import Program
from common.core.tensors import Array, dtype_name
from common.engines.ir_graph import IrInput
from common.graph.outline import Node, Outline
from common.model.preparation import Preparation
from common.model.result import CallMade, OutOfRange, TextCut
from common.model.source import ModelFile

# In a sample's folder, by the names that the user knows.
INPUTS = "inputs.npz"
EXPECTED = "expected.npz"
DATA = "data.npz"  # what the inputs were prepared from, if they were
IR_INPUTS = "ir-inputs.npz"  # for a user's IR that takes them in another form

FEWEST_VALUES = 30  # of an output that is not a float; fewer could agree by chance


def call_folder(scratch: Path, number: int) -> Path:
    return scratch / f"call-{number}"


def variant(folder: Path, kind: str, number: int) -> Path:
    """Where TensorFlow's outputs for one more run are kept."""
    return folder / f"{kind}-{number}.npz"


class Scaling(msgspec.Struct, frozen=True):
    """How whole numbers stand for real ones."""

    dtype: str
    scale: float
    zero: int

    def real(self, values: Array) -> Array:
        """Those of another type are left as they are, and will not pass."""
        if dtype_name(values) != self.dtype:
            return values
        return np.asarray((values.astype(np.float64) - self.zero) * self.scale, np.float32)


class Model(msgspec.Struct, frozen=True):
    convertible: str  # the path to give to OpenVINO
    signature: str | None
    other_signatures: list[str]
    inputs: list[Port]
    outputs: list[Port]
    samples: list[str]  # a folder for each call
    calls: list[CallMade]
    fed: list[Port]  # the inputs, with the first sample's shapes
    outline: Outline | None  # None when no flat graph gives the model's own outputs
    strings: bool
    random: list[str]  # the outputs that depend on random numbers
    constant: list[str]  # those that no input's values reach
    stateful: bool  # a call may depend on the calls before it
    writes: list[Node]  # of the outline, those that leave a variable's value for the next call
    notes: list[str]  # on how the data was made
    layers: list[str]
    needs_shapes: bool = False  # the converter must be told them, though the user gave none
    converter_names: dict[str, str] = {}  # of the ports that the converter knows by other names
    inner_inputs: dict[str, str] = {}  # the op of each input that is no Placeholder
    numbered: list[str] = []  # the outputs that Keras's own export calls output_0 and so on
    ir_inputs: list[Port] | None = None  # as the user's IR takes them, if in another form
    raw: bool = False  # that IR gets the data unprepared
    engine: str = "TensorFlow"  # which gives the right answers
    quantised: bool = False  # the model itself holds weights as whole numbers
    in_steps: bool = False  # the tensors between its ops are quantised too
    output_steps: dict[str, Scaling] = {}  # turns each quantised output into real numbers
    clipped_inputs: list[OutOfRange] = []  # where the user's data had to be quantised for it

    def program(self, ir: Path | None = None, with_shapes: bool = False) -> Program:
        """What OpenVINO is given: the untouched model, or else an IR that stands for it."""
        told = self._shapes() if with_shapes or self.needs_shapes else {}
        outputs = [
            msgspec.structs.replace(port, tensor=f"output_{self.numbered.index(port.name)}")
            if ir and port.name in self.numbered
            else port
            for port in self.outputs
        ]
        return Program(
            name="model",
            path=str(ir or self.convertible),
            inputs=(ir and self.ir_inputs) or self.inputs,
            outputs=outputs,
            strings=self.strings,
            input_names=list(told),
            input_shapes=list(told.values()),
            renamed=True,
        )

    def _shapes(self) -> dict[str, list[int]]:
        """Of every input, since the converter drops those that it is not told of."""
        return {
            self.converter_names.get(port.name, port.name): (
                [-1] * len(fed.shape or ()) if port.shape is None else list(port.shape)
            )
            for port, fed in zip(self.inputs, self.fed, strict=True)
            if port.name not in self.inner_inputs
        }


class Load(msgspec.Struct, frozen=True):
    source: ModelFile
    scratch: str
    signature: str | None
    data: list[str]  # the user's files; with none, inputs are generated
    shapes: dict[str, tuple[int, ...]]
    seed: int
    trust: bool
    whole_object: bool  # the converter will load more of a SavedModel than its signature
    inputs: tuple[str, ...] = ()  # with `outputs`, the ends of the part to check
    outputs: tuple[str, ...] = ()
    more_calls: bool = True  # add some like the user's, where those leave the evidence thin
    image_size: tuple[int, ...] | None = None
    preparation: Preparation = Preparation()
    raw: bool = False
    ir_inputs: list[IrInput] = []  # of the user's IR

    def run(self) -> Model:
        from common.model import seam

        return seam.load(self)


class Subject(msgspec.Struct, frozen=True):
    """A flat graph, or a piece of it, on one sample."""

    graph: str
    sample: str
    nodes: tuple[str, ...] | None = None
    stress: str | None = None  # a kind of value, to feed the piece instead of the sample's
    apart: bool = False  # each op reads the sample's quantised values, so that no rounding spreads


class Shake(msgspec.Struct, frozen=True):
    """Run the subject with its roundings disturbed, and save the outputs as variants."""

    subject: Subject
    used: Arithmetic
    numbers: list[int]
    folder: str
    before: str | None = None  # the folder of the previous call's runs, whose state they take

    def run(self) -> None:
        from common.model import seam

        seam.pieces(self.subject.graph).shake(self)


class Contents(msgspec.Struct, frozen=True):
    """What a piece turned out to hold."""

    nodes: list[Node]  # with those that could not be cut off
    operands: list[str]  # each as dtype[shape]
    weights: bool


class Cut(msgspec.Struct, frozen=True):
    """Save the subject as a reference."""

    subject: Subject
    folder: str
    strings: bool

    def run(self) -> Contents | None:
        from common.model import seam

        return seam.pieces(self.subject.graph).cut(self)


class ExplainPiece(msgspec.Struct, frozen=True):
    """Add facts and predictions to the subject's reference, which is in the folder."""

    subject: Subject
    folder: str

    def run(self) -> None:
        from common.model import seam

        seam.pieces(self.subject.graph).explain(self.subject, Path(self.folder))


class Spread(msgspec.Struct, frozen=True):
    """Run the whole graph with OpenVINO's answers for one piece, and save the outputs."""

    subject: Subject
    answers: str
    outputs: str

    def run(self) -> None:
        from common.model import seam

        seam.pieces(self.subject.graph).spread(self)


class FindCut(msgspec.Struct, frozen=True):
    """Say where the graph's numbers can be cut from its text, if anywhere."""

    graph: str

    def run(self) -> TextCut | None:
        from common.model import tf_pieces

        return tf_pieces.find_cut(self.graph)


class SaveEachOp(msgspec.Struct, frozen=True):
    """For each op in a TFLite file, save a file of that op alone. Returns their paths."""

    model: str
    folder: str

    def run(self) -> list[str]:
        from common.model.tflite import loading

        return loading.save_each_op(self)


class Unroll(msgspec.Struct, frozen=True):
    """Put a loop's first rounds, or a branch, in place of its node, and save that graph."""

    subject: Subject
    node: str
    folder: str
    branch: int | None  # None is the one that the sample takes

    def run(self) -> Outline | None:
        from common.model import seam

        return seam.pieces(self.subject.graph).unroll(self)

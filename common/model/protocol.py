"""What the model check asks of TensorFlow's worker, and what it answers. Arrays travel in files."""

from pathlib import Path

import msgspec

from common.core.arithmetic import Arithmetic
from common.core.port import Port
from common.core.program import Program
from common.graph.outline import Node, Outline
from common.model.result import CallMade, TextCut
from common.model.source import ModelFile

# In a sample's folder, by the names that the user knows.
INPUTS = "inputs.npz"
EXPECTED = "expected.npz"

FEWEST_VALUES = 30  # of an output that is not a float; fewer could agree by chance


def variant(folder: Path, kind: str, number: int) -> Path:
    """Where TensorFlow's outputs for one more run are kept."""
    return folder / f"{kind}-{number}.npz"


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
    tensorflow: str

    def program(self, ir: Path | None = None, with_shapes: bool = False) -> Program:
        """What OpenVINO is given: the untouched model, or else an IR that stands for it."""
        shaped = [port for port in self.inputs if with_shapes and port.shape is not None]
        return Program(
            name="model",
            path=str(ir or self.convertible),
            inputs=self.inputs,
            outputs=self.outputs,
            strings=self.strings,
            input_names=[port.name for port in shaped],
            input_shapes=[list(port.shape or ()) for port in shaped],
            renamed=True,
        )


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

    def run(self) -> Model:
        from common.model import tf_model

        return tf_model.load(self)


class Subject(msgspec.Struct, frozen=True):
    """A flat graph, or a piece of it, on one sample."""

    graph: str
    sample: str
    nodes: tuple[str, ...] | None = None
    stress: str | None = None  # a kind of value, to feed the piece instead of the sample's


class Shake(msgspec.Struct, frozen=True):
    """Run the subject with its roundings disturbed, and save the outputs as variants."""

    subject: Subject
    used: Arithmetic
    numbers: list[int]
    folder: str
    before: str | None = None  # the folder of the previous call's runs, whose state they take

    def run(self) -> None:
        from common.model import tf_pieces

        tf_pieces.shake(self)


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
        from common.model import tf_pieces

        return tf_pieces.cut(self)


class ExplainPiece(msgspec.Struct, frozen=True):
    """Add facts and predictions to the subject's reference, which is in the folder."""

    subject: Subject
    folder: str

    def run(self) -> None:
        from common.model import tf_pieces

        tf_pieces.explain(self.subject, Path(self.folder))


class Spread(msgspec.Struct, frozen=True):
    """Run the whole graph with OpenVINO's answers for one piece, and save the outputs."""

    subject: Subject
    answers: str
    outputs: str

    def run(self) -> None:
        from common.model import tf_pieces

        tf_pieces.spread(self)


class FindCut(msgspec.Struct, frozen=True):
    """Say where the graph's numbers can be cut from its text, if anywhere."""

    graph: str

    def run(self) -> TextCut | None:
        from common.model import tf_pieces

        return tf_pieces.find_cut(self.graph)


class Unroll(msgspec.Struct, frozen=True):
    """Put a loop's first rounds, or a branch, in place of its node, and save that graph."""

    subject: Subject
    node: str
    folder: str
    branch: int | None  # None is the one that the sample takes

    def run(self) -> Outline | None:
        from common.model import tf_pieces

        return tf_pieces.unroll(self)

"""What the model check asks of its two workers, and what they answer. Arrays travel in files."""

from pathlib import Path

import msgspec

from common.core.arithmetic import Arithmetic
from common.core.cell import Cell
from common.core.port import Port
from common.graph.outline import Node, Outline
from common.model.source import ModelFile

# In a sample's folder, by the names that the user knows.
INPUTS = "inputs.npz"
EXPECTED = "expected.npz"
PROBES = "probe-*.npz"  # the first sample's: the outputs for other inputs of its shapes


def variant(folder: Path, kind: str, number: int) -> Path:
    """Where TensorFlow's outputs for one more run are kept."""
    return folder / f"{kind}-{number}.npz"


class Load(msgspec.Struct, frozen=True):
    source: ModelFile
    scratch: str
    signature: str | None
    data: list[str]  # the user's files; with none, inputs are generated
    shapes: dict[str, tuple[int, ...]]
    seed: int
    trust: bool
    legacy: bool


class Model(msgspec.Struct, frozen=True):
    convertible: str  # the path to give to OpenVINO
    signature: str | None
    other_signatures: list[str]
    inputs: list[Port]
    outputs: list[Port]
    samples: list[str]  # folders
    fed: list[Port]  # the inputs, with the first sample's shapes
    outline: Outline | None  # None when no flat graph gives the model's own outputs
    strings: bool
    random: list[str]  # the outputs that depend on random numbers
    layers: list[str]
    tensorflow: str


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


class Cut(msgspec.Struct, frozen=True):
    """Save the subject as a reference."""

    subject: Subject
    folder: str
    strings: bool


class Contents(msgspec.Struct, frozen=True):
    """What a piece turned out to hold."""

    nodes: list[Node]  # with those that could not be cut off
    operands: list[str]  # each as dtype[shape]
    weights: bool


class Spread(msgspec.Struct, frozen=True):
    """Run the whole graph with OpenVINO's answers for one piece, and save the outputs."""

    subject: Subject
    answers: str
    outputs: str


class Unroll(msgspec.Struct, frozen=True):
    """Put a loop's first rounds, or a branch, in place of its node, and save that graph."""

    subject: Subject
    node: str
    folder: str
    branch: int | None  # None is the one that the sample takes


class Infer(msgspec.Struct, frozen=True):
    """Convert the model, or read the user's IR, and save the outputs in each sample's folder."""

    model: Model
    cell: Cell
    ir: str | None
    shapes: bool  # tell the converter the inputs' shapes
    folder: str


class Inferred(msgspec.Struct, frozen=True):
    used: Arithmetic
    quantised: bool

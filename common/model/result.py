"""The shape of model.json."""

from typing import Literal

import msgspec

from common.core import released
from common.core.environment import Environment
from common.core.errors import Exit
from common.core.files import SCHEMA
from common.core.results import Origin
from common.core.tensors import Arrays
from common.core.verdict import Blame, Finding, Stage
from common.model.source import TFLITE_FILE
from common.model.stopwatch import Latency

FILE_NAME = "model.json"
CULPRITS = "model"  # in the cell's folder: every model's result, and its culprits' folders

Status = Literal["passed", "failed", "inconclusive"]
EXIT_CODES = {"passed": Exit.PASSED, "failed": Exit.FAILED, "inconclusive": Exit(4)}


class Output(msgspec.Struct, frozen=True):
    """One output, at its worst over the samples."""

    name: str
    type: str  # as dtype[shape]
    right: bool
    error: float | None  # the largest difference; None where the output is not a float
    relative_error: float | None  # the same, over the largest value
    bound_used: float | None  # the worst error, as a share of its bound
    flipped: int  # elements that differ at a near-tie
    near_ties: int  # elements that rounding may flip
    fp32_relative_error: float | None = None  # at FP16 or BF16, what is left in f32
    values: int = 0  # how many were compared
    # By the name of each form. An error is over the largest value, or else the share that differs.
    errors: dict[str, float] = {}
    agreement: dict[str, float] = {}  # the share of rows with TensorFlow's top class


class CallMade(msgspec.Struct, frozen=True):
    sample: str | None  # the name of the user's; None for generated inputs
    shapes: str

    @classmethod
    def of(cls, sample: str | None, inputs: Arrays) -> "CallMade":
        shapes = ("x".join(map(str, value.shape)) or "scalar" for value in inputs.values())
        return cls(sample, ", ".join(shapes) or "no input")


class FormVerdict(msgspec.Struct, frozen=True):
    """On one of the forms in which the model is shipped."""

    name: str
    title: str
    status: Status | Literal["skipped"]  # skipped when the form that it is made from is wrong
    computed: str | None = None
    too_coarse: str | None = None  # why it fails, if the precision is to blame and no op


class Harm(msgspec.Struct, frozen=True):
    """What holding one constant in f16 does."""

    constant: str
    layer: str  # that reads it, by TensorFlow's name where that can be found
    size: int
    change: str  # of the value that loses most
    error: float  # that it alone causes, as in Output.errors


class Overflow(msgspec.Struct, frozen=True):
    """The first tensor whose values, as TensorFlow computes them, are beyond f16."""

    node: str
    op: str
    largest: float
    later: int  # how many more tensors are


class Probe(msgspec.Struct, frozen=True):
    """OpenVINO's error at one inner tensor."""

    node: str
    op: str
    depth: int  # how many ops have run by then
    errors: dict[str, float]  # as in Output.errors
    culprit: int | None = None  # that ends here, counted from 1


class Box(msgspec.Struct, frozen=True):
    """In the sketch of a graph, some ops that run one after another."""

    first: str
    last: str
    size: int
    ops: list[str]  # the commonest
    sources: list[int]  # boxes, by their places
    culprits: list[int]  # counted from 1


class SlowLayer(msgspec.Struct, frozen=True):
    name: str
    kind: str  # as OpenVINO runs it
    share: float  # of the time of all the layers


class Times(msgspec.Struct, frozen=True):
    """Of one call."""

    shapes: str
    form: str  # the title of what OpenVINO ran
    openvino: Latency | None = None
    tensorflow: Latency | None = None  # whichever the engine
    slowest: list[SlowLayer] = []
    trouble: str | None = None  # why a figure is missing
    engine: str = "TensorFlow"  # or for its files, TFLite


class TextCut(msgspec.Struct, frozen=True):
    """The part of a model that works on numbers alone."""

    inputs: list[str]
    outputs: list[str]  # none if it has them all
    outside: list[str]  # the nodes that it leaves out


class Remedy(msgspec.Struct, frozen=True):
    action: str
    culprits: list[int]  # those that it deals with, counted from 1


class Culprit(msgspec.Struct, kw_only=True):
    ops: list[str]
    nodes: list[str]
    layers: list[str]
    stage: Stage
    operands: list[str]
    results: list[str]
    findings: list[Finding]
    known: str | None = None
    cause: str | None = None
    fixed_in: str | None = None
    workaround: str | None = None
    blame: Blame = Blame()
    folder: str | None  # none for lost state, which no frozen graph shows
    holds_weights: bool
    holds_data: bool
    also: list[str] = []  # more nodes of the same op that go wrong, which have no folder


class Hazard(msgspec.Struct, frozen=True):
    """A known failure that other data could set off."""

    known: str
    op: str
    nodes: list[str]
    when: str
    cause: str
    workaround: str | None


class OutOfRange(msgspec.Struct, frozen=True):
    """A quantised tensor whose range does not suit the data."""

    node: str
    op: str
    calibrated: tuple[float, float]
    seen: tuple[float, float]
    outside: float  # the share of the values
    clipping: float  # what that takes from them, as in LayerNoise
    noise: float  # with the rounding


class LayerNoise(msgspec.Struct, frozen=True):
    """Both figures are a root mean square, over that of the layer's unquantised result."""

    node: str  # the model's name for it, where that can be found
    op: str
    layer: str  # the IR's
    added: float  # by its own weights and rounding, from operands that have no noise
    total: float  # with what it inherits


class OutputCost(msgspec.Struct, frozen=True):
    name: str
    error: float | None  # the largest; None where the output is not a float
    relative_error: float  # over its largest value, or else the share that differs
    agreement: float | None  # the share of rows with the same top class, or of equal values
    rows: int
    within: bool | None  # the user's limit, if there is one


class Quantisation(msgspec.Struct, kw_only=True):
    dynamic_group_size: int  # of the plugin's dynamic quantisation, as compiled; 0 is off
    against: str = ""  # what the costs are measured from
    calls: int = 0  # on which they are
    costs: list[OutputCost] = []
    layers: list[LayerNoise] = []  # in the order of the graph
    out_of_range: list[OutOfRange] = []


class Result(msgspec.Struct, kw_only=True):
    schema: int = SCHEMA
    status: Status
    model: str
    kind: str
    signature: str | None
    ir: str | None
    kept_irs: list[str] = []  # the conversions that were checked, the default one first
    cell: str
    environment: Environment
    inputs: list[str]
    samples: list[str]  # the user's files; none when the inputs were generated
    seed: int
    part: list[str] = []  # what --inputs and --outputs named, with "->" between them
    calls: list[CallMade] = []
    forms: list[FormVerdict] = []
    outputs: list[Output] = []
    findings: list[Finding] = []
    reasons: list[str] = []  # why the check is inconclusive
    untranslated: list[str] = []
    culprits: list[Culprit] = []
    hazards: list[Hazard] = []
    harms: list[Harm] = []
    overflow: Overflow | None = None
    depth: list[Probe] = []
    sketch: list[Box] = []
    quantisation: Quantisation | None = None
    times: Times | None = None
    cut: TextCut | None = None
    plan: list[Remedy] = []
    search: Literal["skipped", "stopped", "complete"] = "complete"
    notes: list[str] = []
    seconds: float = 0.0
    origin: Origin = released.OUTDATED

    @property
    def engine(self) -> str:
        """The one that gave the right answers."""
        return "TFLite" if self.kind == TFLITE_FILE else "TensorFlow"

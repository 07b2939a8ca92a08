"""The shape of model.json."""

from typing import Literal

import msgspec

from common.core import released
from common.core.environment import Environment
from common.core.errors import Exit
from common.core.files import SCHEMA
from common.core.results import Origin
from common.core.verdict import Finding, Stage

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
    folder: str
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


class Result(msgspec.Struct, kw_only=True):
    schema: int = SCHEMA
    status: Status
    model: str
    kind: str
    signature: str | None
    ir: str | None
    cell: str
    environment: Environment
    inputs: list[str]
    samples: list[str]  # the user's files; none when the inputs were generated
    seed: int
    outputs: list[Output] = []
    findings: list[Finding] = []
    reasons: list[str] = []  # why the check is inconclusive
    untranslated: list[str] = []
    culprits: list[Culprit] = []
    hazards: list[Hazard] = []
    notes: list[str] = []
    seconds: float = 0.0
    origin: Origin = released.OUTDATED

"""What happened to one case in one cell, and to a whole run. This is the shape of results.json."""

import re
from typing import Literal

import msgspec

from common.core.errors import Exit
from common.core.files import SCHEMA
from common.core.text import one_line

Status = Literal["passed", "failed", "known", "fixed", "skipped"]
Stage = Literal["build", "reference", "convert", "compile", "infer", "compare"]
Check = Literal["error", "crash", "timeout", "missing", "dtype", "shape", "values", "bound"]
Computed = Literal["f32", "f16", "bf16"]
Marks = dict[str, list[str]]  # by the name of an entry that covers a case, what it excused there

STATUSES: tuple[Status, ...] = ("passed", "known", "skipped", "fixed", "failed")


class Arithmetic(msgspec.Struct, frozen=True):
    """The precision that a model was asked for, and what it got."""

    asked: str = "FP32"
    computed: Computed = "f32"
    compressed: int = 0  # how many constants the IR holds in f16
    gpu: bool = False

    @property
    def narrowest(self) -> Computed:
        """The coarsest type that a float32 of the model was held in."""
        return "f16" if self.compressed and self.computed == "f32" else self.computed

    def in_cell(self, precision: str) -> "Arithmetic":
        """What a cell records of a run that it may share with the FP16 one."""
        return self if precision == "FP16" else Arithmetic(precision, self.computed, 0, self.gpu)


class Finding(msgspec.Struct, frozen=True):
    """One way in which a case went wrong."""

    stage: Stage
    check: Check
    message: str  # what a known failure's `error` is matched against
    output: str | None = None
    detail: str = ""  # differing elements, or the last words of a crashed worker
    known: str | None = None  # the name of the entry that excuses it
    answer: str | None = None  # a digest of OpenVINO's wrong values, to tell when they change
    sketch: str | None = None  # for floats: like `answer`, but the same on every processor
    predicted_by: tuple[str, ...] = ()  # the predictions that give these same wrong values

    @property
    def signature(self) -> tuple[str, ...]:
        """What went wrong, without the numbers and types that differ from case to case."""
        gist = re.sub(r"\[[^\]]*\]|\b(?:[iuf]|bf)?\d+|\d+", "", self.message)
        return self.stage, self.check, self.output or "", "" if self.stage == "compare" else gist

    def __str__(self) -> str:
        return f"{one_line(self.output)}: {self.message}" if self.output else self.message


class Cause(msgspec.Struct, frozen=True):
    """The part of a known failure that reports show."""

    name: str
    kind: str
    cause: str
    link: str | None = None
    workaround: str | None = None
    openvino: str | None = None  # the range of releases; older results have none


class Shown(msgspec.Struct, frozen=True, array_like=True):
    """A tensor, cut short for a reader."""

    name: str
    type: str  # as dtype[shape]
    values: str


class Example(msgspec.Struct, frozen=True):
    """What a witness asks, and what each engine answered."""

    entry: str  # the known failure's name
    inputs: tuple[Shown, ...]
    settings: str = ""
    tensorflow: tuple[Shown, ...] = ()
    openvino: tuple[Shown, ...] = ()


class Verdict(msgspec.Struct, frozen=True):
    id: str
    op: str
    status: Status
    stage: Stage | None = None
    cached: bool = False
    message: str = ""
    findings: tuple[Finding, ...] = ()
    causes: tuple[Cause, ...] = ()
    dtype: str | None = None  # of the first operand
    precision_used: str | None = None
    compressed: bool = False
    tolerance_used: float | None = None  # the worst error, as a share of its bound
    seconds: float = 0.0
    rerun: str | None = None
    folder: str | None = None  # the saved failure, relative to results.json
    unsupported: bool = False  # skipped for what the installed engines lack, and not by its test
    example: Example | None = None  # for a witness
    warnings: tuple[str, ...] = ()  # rewrites that did not fire; they leave the status as it is
    marks: Marks = {}  # only under --record-answers
    run: str = ""  # the id of the run that gave it
    stale: bool = False  # what it was made from has changed since, so it vouches for nothing

    @property
    def green(self) -> bool:
        return self.status in ("passed", "known", "skipped")

    @property
    def checked(self) -> bool:
        """Whether OpenVINO was put to the test."""
        reached = bool(self.findings) and self.stage not in ("build", "reference")
        return self.status in ("passed", "fixed") or reached

    @property
    def weight(self) -> tuple[bool, bool, bool]:
        """Of two verdicts on one case, the heavier stands."""
        return not self.green, self.checked, self.status == "known"


class Environment(msgspec.Struct, frozen=True):
    openvino: str
    tensorflow: str | None
    device_name: str
    device: str = "CPU"
    driver: str | None = None
    tokenizers: str | None = None
    emulated: bool = False
    precision_used: str | None = None
    python: str = ""
    platform: str = ""
    isa: str | None = None  # the instruction set that --isa held OpenVINO to
    kernels: str | None = None  # the widest set that OpenVINO's CPU kernels could then use
    vnni: bool = False  # whether they could use the instructions that add 8-bit products in 32 bits
    default_precision: str | None = None  # what the device computes in when it is given no hint
    precision_hint: str | None = None  # what the cell asks it for, which it may ignore
    build: str | None = None  # a digest of OpenVINO's libraries; two builds may share a version

    @property
    def release(self) -> str:
        return self.openvino.partition("-")[0]

    @property
    def setup(self) -> tuple[object, ...]:
        engines = self.openvino, self.tensorflow
        return *engines, self.isa, self.device, self.device_name, self.driver, self.emulated

    def matches(self, other: "Environment") -> bool:
        """Whether a verdict from one may replace one from the other. What is unknown matches."""
        same_build = self.build == other.build or None in (self.build, other.build)
        return (self.setup == other.setup and same_build) or UNKNOWN_ENVIRONMENT in (self, other)


class Machine(msgspec.Struct, frozen=True):
    """What a cell runs on, as a worker found it."""

    environment: Environment
    libraries: list[str]  # the native libraries that were loaded


UNKNOWN_ENVIRONMENT = Environment("unknown", None, "unknown")  # when no case reached OpenVINO


class Origin(msgspec.Struct, frozen=True):
    """When a run began, and digests of what it was made from."""

    made: str  # in ISO 8601, and UTC; empty for what was kept of a run that did not say
    ops_folder: str
    harness: str
    ops: dict[str, str] = {}  # each selected op's files, with what they import or declare
    files: dict[str, str] = {}  # upstream-style test files, or a model's, by path


class Subject(msgspec.Struct, frozen=True):
    """What a package tests."""

    label: str
    ops: tuple[str, ...] = ()  # TensorFlow's names


class Results(msgspec.Struct, frozen=True, kw_only=True):
    """The last run, with the verdicts that are kept from others. Each verdict names its run."""

    schema: int = SCHEMA
    cell: str
    environment: Environment
    id: str = ""
    tier: str | None = None
    seed: int = 0
    shard: str | None = None
    selection: str | None = None  # what made it less than the whole tier of every op
    origin: Origin | None = None  # older results have none
    families: dict[str, str] = {}  # by op
    subjects: dict[str, Subject] = {}  # likewise
    interrupted: bool = False
    seconds: float = 0.0
    other_runs: tuple["Results", ...] = ()  # the newest first, each without its verdicts
    stale: tuple[str, ...] = ()  # what has changed since; this and the next 3 are found on reading
    joined_devices: tuple[str, ...] = ()  # those that its shards ran on
    told_apart_by: tuple[str, ...] = ()  # how it differs from the other results of its cell
    folder: str = ""  # the name of the one that it lies in
    cases: list[Verdict]

    @property
    def runs(self) -> tuple["Results", ...]:
        """This one and the others, each without its verdicts."""
        bare = msgspec.structs.replace(
            self, families={}, subjects={}, other_runs=(), stale=(), cases=[]
        )
        return bare, *self.other_runs

    @property
    def last_run(self) -> "Results":
        own = [case for case in self.cases if case.run == self.id]
        return msgspec.structs.replace(self, other_runs=(), cases=own)

    def run_of(self, case: Verdict) -> "Results":
        return next((run for run in self.other_runs if run.id == case.run), self)

    @property
    def title(self) -> str:
        """The cell, with what tells it from other results of that cell."""
        return " ".join([self.cell, *(f"({mark})" for mark in self.told_apart_by)])

    @property
    def is_whole(self) -> bool:
        """Whether it was to run a whole tier of every op."""
        return self.selection is None and self.shard is None

    @property
    def has_whole_ops(self) -> bool:
        """Whether its selection, if it has one, only left ops out."""
        return self.selection is None or bool(re.fullmatch(r"\d+ of \d+ ops", self.selection))

    @property
    def devices(self) -> tuple[str, ...]:
        return self.joined_devices or (self.environment.device_name,)

    @property
    def lacks_shards(self) -> bool:
        shards = set(re.findall(r"(\d{1,6})/(\d{1,6})", self.shard or ""))
        return any(len(shards) < int(count) for _, count in shards)

    @property
    def exit_code(self) -> Exit:
        red = [case for case in self.cases if not case.green]
        if self.interrupted:
            return Exit.INTERRUPTED
        # An upstream-style test that raises has run and failed. Its id is a node id.
        if any(case.stage in ("build", "reference") and "::" not in case.id for case in red):
            return Exit.BUILD
        if red:
            return Exit.FAILED
        return Exit.PASSED if any(case.checked for case in self.cases) else Exit.NOTHING_SELECTED


def unbuilt(name: str, op: str, message: str, stage: Stage = "build") -> Verdict:
    """The verdict on a case, file or package that never reached OpenVINO."""
    finding = Finding(stage, "error", message)
    return Verdict(name, op, "failed", stage, message=message, findings=(finding,))

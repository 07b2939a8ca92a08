"""What happened to one case in one cell."""

import re
from collections.abc import Sequence
from typing import Literal

import msgspec

from common.core.text import one_line

Status = Literal["passed", "failed", "known", "fixed", "skipped"]
Stage = Literal["build", "reference", "convert", "compile", "infer", "compare"]
Check = Literal["error", "crash", "timeout", "missing", "dtype", "shape", "values", "bound"]
Component = Literal["translator", "transformation", "plugin", "unknown"]  # of OpenVINO
Marks = dict[str, list[str]]  # by the name of an entry that covers a case, what it excused there

STATUSES: tuple[Status, ...] = ("passed", "known", "skipped", "fixed", "failed")
ONCE_REPAIRED = "once repaired, "  # opens a finding that is on a repair of ours

# Shapes, scratch files, addresses, types and numbers.
_PARTICULARS = re.compile(r"\[[^\]]*\]|(?<!\w)/\S+|\b0x[\da-f]+|\b(?:[iuf]|bf)?\d+|\d+")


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
    places: str | None = None  # a digest of which elements are wrong

    @property
    def signature(self) -> tuple[str, ...]:
        """What went wrong, without the numbers and types that differ from case to case."""
        gist = re.sub(_PARTICULARS, "", self.message)
        return self.stage, self.check, self.output or "", "" if self.stage == "compare" else gist

    def __str__(self) -> str:
        return f"{one_line(self.output)}: {self.message}" if self.output else self.message


class Blame(msgspec.Struct, frozen=True):
    """The part of OpenVINO at fault."""

    component: Component = "unknown"
    passes: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"{self.component} ({', '.join(self.passes)})" if self.passes else self.component


class Cause(msgspec.Struct, frozen=True):
    """The part of a known failure that reports show."""

    name: str
    kind: str
    cause: str
    link: str | None = None
    workaround: str | None = None
    openvino: str | None = None  # the range of releases; older results have none
    blame: Blame = Blame()
    unpredictable: bool = False  # as stray memory is, so it differs between two runs of one build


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
    tf_ops: tuple[str, ...] = ()  # where its package lists several ops, those in its graph
    precision_used: str | None = None
    compressed: bool = False
    tolerance_used: float | None = None  # the worst error, as a share of its bound
    seconds: float = 0.0
    rerun: str | None = None
    folder: str | None = None  # the saved failure, relative to results.json
    unsupported: bool = False  # skipped for what the installed engines lack, and not by its test
    example: Example | None = None  # for a witness
    warnings: tuple[str, ...] = ()  # rewrites that did not fire; they leave the status as it is
    mended: tuple[str, ...] = ()  # the entries that it is recorded to show, and did not
    shipped: Status | None = None  # its status before a file of expectations judged it
    better: bool = False  # than that file expects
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

    def with_findings(self, findings: Sequence[Finding]) -> "Verdict":
        return msgspec.structs.replace(
            self,
            status="failed" if findings else "passed",
            stage=findings[0].stage if findings else None,
            message="; ".join(map(str, findings)),
            findings=tuple(findings),
        )


def unbuilt(name: str, op: str, message: str, stage: Stage = "build") -> Verdict:
    """The verdict on a case, file or package that never reached OpenVINO."""
    return Verdict(name, op, "failed").with_findings([Finding(stage, "error", message)])

"""Can an op be used? What OpenVINO did with its cases, whether or not that was expected."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from common.core.results import Results
from common.core.verdict import Check, Verdict

# What OpenVINO did with a case, expected or not.
Conduct = Literal["wrong", "crash", "refused", "right", "untested"]

# Both run from the most harm to the least: a wrong answer is the one that nobody notices.
OUTCOMES: dict[Conduct, str] = {
    "wrong": "silently wrong",
    "crash": "crashed",
    "refused": "refused",
    "right": "right",
    "untested": "untested",
}
HARMS: dict[Check, tuple[Conduct, str]] = {
    "values": ("wrong", "wrong values"),
    "shape": ("wrong", "wrong shape"),
    "dtype": ("wrong", "wrong type"),
    "missing": ("wrong", "output missing"),
    "crash": ("crash", "crash"),
    "timeout": ("crash", "hang"),
    "error": ("refused", "refused"),
}
DTYPES = (
    "float32", "float16", "bfloat16", "float64", "int32", "int64", "int16", "int8",
    "uint8", "uint16", "uint32", "uint64", "bool", "string", "complex64", "complex128",
)  # fmt: skip
NO_DTYPE = "other"

_EXTENSION = re.compile(r"-extension(?=(-only_[\w.]+)?(-stripped)?$)")  # as Case.id writes it


@dataclass
class Row:
    """An op's cases in one cell: those converted with our extension, or those without."""

    extension: bool
    squares: dict[str, Counter[Conduct]] = field(default_factory=dict)  # by dtype
    red: set[str] = field(default_factory=set)  # dtypes
    drawn: set[str] = field(default_factory=set)  # dtypes with a case that is not a witness
    covered: dict[str, set[str]] = field(default_factory=dict)  # as covering.mark() finds them
    warnings: int = 0
    bound_used: float | None = None  # the most by a case that passed
    bound_case: str = ""

    def add(self, case: Verdict) -> None:
        found, dtype = outcome(case), case.dtype or NO_DTYPE
        if case.dtype or found != "untested" or not case.green:
            self.squares.setdefault(dtype, Counter())[found] += 1
        if not case.green:
            self.red.add(dtype)
        if found != "untested" and not case.example:
            self.drawn.add(dtype)
        self.warnings += len(case.warnings)
        used = case.tolerance_used if found == "right" else None
        if used is not None and (self.bound_used is None or used > self.bound_used):
            self.bound_used, self.bound_case = used, case.id

    def all_right(self, dtype: str) -> bool:
        return self.squares[dtype].keys() - {"untested"} == {"right"}

    def never_right(self, dtype: str) -> bool:
        """Witnesses alone cannot show that, since they are made to fail."""
        return dtype in self.drawn and not self.squares[dtype]["right"]


@dataclass(frozen=True)
class Support:
    rows: list[Row]  # OpenVINO as it is installed comes first
    needs_extension: bool


def outcome(case: Verdict) -> Conduct:
    if harms := worst_first(found.check for found in case.findings if case.checked):
        return HARMS[harms[0]][0]
    return "right" if case.status in ("passed", "fixed") else "untested"


def worst_first(checks: Iterable[Check]) -> list[Check]:
    """Without `bound`, which is a fault of the case and says nothing of OpenVINO."""
    present = set(checks)
    return [check for check in HARMS if check in present]


def by_op(run: Results) -> dict[str, Support]:
    cases = defaultdict(list)
    for case in run.cases:
        cases[case.op].append(case)
    return {op: of(own) for op, own in cases.items()}


def by_tensorflow_op(run: Results) -> dict[str, dict[str, Support]]:
    """For each package, the figures of each of its ops, if it has several."""
    cases: dict[str, dict[str, list[Verdict]]] = {case.op: defaultdict(list) for case in run.cases}
    for case in run.cases:
        for op in case.tf_ops:
            cases[case.op][op].append(case)
    return {name: {op: of(own) for op, own in ops.items()} for name, ops in cases.items()}


def of(cases: Sequence[Verdict]) -> Support:
    """Takes the cases of one op in one cell."""
    plain, extended = Row(extension=False), Row(extension=True)
    for case in cases:
        (extended if uses_extension(case) else plain).add(case)
    if not extended.squares:
        return Support([plain], needs_extension=False)
    right = {case.id for case in cases if outcome(case) == "right"}
    helped = {_EXTENSION.sub("", c.id) for c in cases if c.id in right and uses_extension(c)}
    only_way = bool(helped) and not any(square["right"] for square in plain.squares.values())
    mends = any(case.id in helped - right and case.checked for case in cases)
    return Support([plain, extended], needs_extension=only_way or mends)


def uses_extension(case: Verdict) -> bool:
    name = case.id.replace(case.example.entry, "") if case.example else case.id
    return _EXTENSION.search(name) is not None


def dtypes(supports: Iterable[Support]) -> list[str]:
    """Those that occur, the commonest in models first."""
    present = {dtype for each in supports for row in each.rows for dtype in row.squares}
    rare = sorted(present - set(DTYPES), key=lambda dtype: (dtype == NO_DTYPE, dtype))
    return [dtype for dtype in DTYPES if dtype in present] + rare

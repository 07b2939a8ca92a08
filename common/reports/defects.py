"""The known failures as runs showed them: where, how badly, and with which witness."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from common.core import layout
from common.core.results import PackageOps, Results
from common.core.verdict import Cause, Check, Verdict
from common.reports.recorded import Recorded
from common.reports.support import HARMS, NO_DTYPE, Conduct, worst_first


@dataclass(eq=False)
class Defect:
    """A limitation counts as one too: a wrong answer harms the same under either name."""

    cause: Cause
    recorded: Recorded | None  # None where the results are of other files than this workspace's
    shown: set[Check] = field(default_factory=set)
    cases: Counter[tuple[int, str, str]] = field(default_factory=Counter)  # by run, op and dtype
    witnesses: dict[int, Verdict] = field(default_factory=dict)  # by run

    @property
    def checks(self) -> list[Check]:
        return worst_first(
            self.shown or (self.recorded.entry.excused_checks if self.recorded else ())
        )

    @property
    def outcome(self) -> Conduct:
        return HARMS[self.checks[0]][0] if self.checks else "untested"

    @property
    def ops(self) -> set[str]:
        return {op for _, op, _ in self.cases}

    @property
    def rank(self) -> tuple[int, int, int]:
        """By what it does, then by how many ops and cases it does it to."""
        harm = list(HARMS).index(self.checks[0]) if self.checks else len(HARMS)
        return harm, -len(self.ops), -self.cases.total()


class Defects:
    def __init__(self, entries: Sequence[Recorded], runs: Sequence[Results]) -> None:
        self.entries = entries
        self._named: dict[str, list[Defect]] = defaultdict(list)
        for each in entries:
            entry = each.entry
            cause = Cause(
                entry.name, entry.kind, entry.cause, entry.link, entry.workaround, entry.openvino
            )
            self._named[entry.name].append(Defect(cause, each))
        self._shown_by: dict[str, set[Defect]] = defaultdict(set)
        for number, run in enumerate(runs):
            for case in run.cases:
                self._count(number, case)
        everything = (defect for named in self._named.values() for defect in named)
        self.ranked = sorted(everything, key=lambda defect: defect.rank)
        self.numbers = {defect: number for number, defect in enumerate(self.ranked)}

    def of(self, case: Verdict) -> list[Defect]:
        return [self._find(cause, case.op) for cause in case.causes]

    def bearing_on(self, op: str, subject: PackageOps) -> tuple[list[Defect], list[Defect]]:
        """A package's own, and those that may also hold for it. Each list has the worst first."""
        root = layout.PATTERNS if is_pattern(subject) else layout.OPS
        own, also = [], []
        for defect in self.ranked:
            entry = defect.recorded
            named = entry is not None and entry.names(subject.ops)
            filed = entry and (entry.package == op or (named and not entry.package))
            if defect in self._shown_by[op] or (entry and filed and entry.root == root):
                own.append(defect)
            elif named or (entry and entry.is_general and entry.root in (layout.OPS, root)):
                also.append(defect)
        return own, also

    def _count(self, run: int, case: Verdict) -> None:
        defects = self.of(case)  # which also lists those that are no longer recorded
        if case.status == "fixed":  # its causes are the entries that did not show
            return
        for defect in defects:
            defect.shown.update(_checks(case, defect.cause.name))
            defect.cases[run, case.op, case.dtype or NO_DTYPE] += 1
            self._shown_by[case.op].add(defect)
            if case.example and case.example.entry == defect.cause.name:
                defect.witnesses[run] = case

    def _find(self, cause: Cause, op: str) -> Defect:
        """Two packages may use one name, and an entry may have been reworded since the run."""

        def likeness(defect: Defect) -> tuple[bool, bool]:
            at_home = defect.recorded is not None and defect.recorded.package in (op, None)
            return defect.cause.cause == cause.cause, at_home

        named = self._named[cause.name]
        if not any(any(likeness(defect)) for defect in named):
            named.append(Defect(cause, None))
        return max(named, key=likeness)


def is_pattern(subject: PackageOps) -> bool:
    return subject.label.startswith(f"//{layout.PATTERNS}/")


def _checks(case: Verdict, name: str) -> Iterator[Check]:
    """A finding names only the first of the entries that excuse it."""
    own = [found for found in case.findings if found.known == name]
    return (found.check for found in own or case.findings if found.known and case.checked)

"""The known failures, the most harmful first, with where runs showed them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from common.core import layout
from common.core.cell import cell_named
from common.core.results import PackageOps, Results
from common.core.verdict import Cause, Check, Verdict
from common.reports import ranking
from common.reports.recorded import Recorded
from common.reports.support import HARMS, NO_DTYPE, Conduct, worst_first


@dataclass(eq=False)
class Defect:
    """One entry of a known_failures.toml, which may be a limitation."""

    cause: Cause
    recorded: Recorded | None  # None where the results are of other files than this workspace's
    shown: set[Check] = field(default_factory=set)
    cases: Counter[tuple[int, str, str]] = field(default_factory=Counter)  # by run, op and dtype
    witnesses: dict[int, Verdict] = field(default_factory=dict)  # by run
    gone: set[int] = field(default_factory=set)  # the runs in which its witness passed

    @property
    def checks(self) -> list[Check]:
        return worst_first(self.recorded.entry.excused_checks if self.recorded else self.shown)

    @property
    def outcome(self) -> Conduct:
        return HARMS[self.checks[0]][0] if self.checks else "untested"

    @property
    def key(self) -> str:
        if self.recorded:
            return self.recorded.entry.key
        return f"{min((op for _, op, _ in self.cases), default='')}/{self.cause.name}"

    @property
    def cause_key(self) -> str:
        return self.recorded.entry.cause_key if self.recorded else self.key

    @cached_property
    def harm(self) -> ranking.HarmScore:
        return ranking.harm(self.recorded) if self.recorded else ranking.by_symptom(self.checks)

    def is_live(self, number: int, run: Results) -> bool:
        """Whether it holds in the cell and build of this run, which is the `number`th."""
        if any(place[0] == number for place in self.cases):
            return True
        cell = cell_named(run.cell)
        if not (cell and self.recorded) or number in self.gone:
            return False
        return self.recorded.is_live(cell, run.environment)


def by_cause(defects: Iterable[Defect]) -> list[list[Defect]]:
    """The entries of each cause together. Both the causes and their entries keep their order."""
    groups = defaultdict(list)
    for defect in defects:
        groups[defect.cause_key].append(defect)
    return list(groups.values())


class Defects:
    def __init__(self, entries: Sequence[Recorded], runs: Sequence[Results] = ()) -> None:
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
        self.ranked = _ranked([defect for named in self._named.values() for defect in named])
        self.numbers = {defect: number for number, defect in enumerate(self.ranked)}

    def of(self, case: Verdict) -> list[Defect]:
        return [self._find(cause, case.op) for cause in case.causes]

    def bearing_on(self, op: str, subject: PackageOps) -> tuple[list[Defect], list[Defect]]:
        """A package's own, and those that may also hold for it. Each list has the worst first."""
        root = layout.PATTERNS if is_pattern(subject) else layout.OPS
        own, also = [], []
        for defect in self._by_points:
            entry = defect.recorded
            named = entry is not None and not entry.named_ops.isdisjoint(subject.ops)
            filed = entry and (entry.package == op or (named and not entry.package))
            if defect in self._shown_by[op] or (entry and filed and entry.root == root):
                own.append(defect)
            elif named or (entry and entry.is_general and entry.root in (layout.OPS, root)):
                also.append(defect)
        return own, also

    @cached_property
    def _by_points(self) -> list[Defect]:
        """To one who would use an op, a limitation or a later fix makes no difference."""
        return sorted(self.ranked, key=lambda defect: defect.harm.points)

    def _count(self, run: int, case: Verdict) -> None:
        defects = self.of(case)  # which also lists those that are no longer recorded
        if case.shipped == "fixed" and case.example:  # a team's own file has made it green
            for defect in self._named[case.example.entry]:
                if defect.recorded and defect.recorded.host == case.op:
                    defect.gone.add(run)
        if case.status == "fixed":  # its causes are the entries that did not show
            for defect in defects:
                defect.gone.add(run)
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


def _ranked(defects: list[Defect]) -> list[Defect]:
    """What needs no work comes last. Of equals, the wider cause or the plainer graph leads."""
    entries = Counter(defect.cause_key for defect in defects)

    def rank(defect: Defect) -> tuple[bool, bool, int, int, int, str]:
        recorded = defect.recorded
        return (
            recorded is None or recorded.is_fixed_upstream,
            defect.cause.kind != "defect",
            defect.harm.points,
            -entries[defect.cause_key],
            len(recorded.witnessed.ops) if recorded and recorded.witnessed else 0,
            defect.key,
        )

    return sorted(defects, key=rank)


def is_pattern(subject: PackageOps) -> bool:
    return subject.label.startswith(f"//{layout.PATTERNS}/")


def _checks(case: Verdict, name: str) -> Iterator[Check]:
    """A finding names only the first of the entries that excuse it."""
    own = [found for found in case.findings if found.known == name]
    return (found.check for found in own or case.findings if found.known and case.checked)

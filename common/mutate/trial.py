"""Judges each fault of one op as the precommit tier would, had OpenVINO given that answer."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Literal

from common.core.case import Case
from common.core.cell import Cell
from common.core.data import EVERY_TYPE
from common.core.errors import BuildError
from common.core.known import KnownFailure
from common.core.tensors import Array, Arrays
from common.core.verdict import Arithmetic
from common.describe import Op
from common.engines.checker import Checker
from common.engines.outcome import Outcome
from common.engines.references import References
from common.engines.worker import StageFailedError
from common.mutate.faults import Fault, faults

Fate = Literal[
    "caught",
    "changes nothing",
    "makes no valid graph",
    "hidden by known failures",
    "exempt",
    "SURVIVES",
]
_Effect = Literal["invalid", "none", "within bounds", "excused", "red"]

FRESH_CASES = 24  # nightly ones, tried before a fault is said to change nothing


@dataclass(frozen=True)
class _Ran:
    case: Case
    outcome: Outcome
    entries: list[KnownFailure]


@dataclass
class Trial:
    checker: Checker
    references: References
    cell: Cell
    timeout: float
    _fresh: dict[str, _Ran | None] = field(default_factory=dict)

    def fates(self) -> Iterator[tuple[str, Fate, str]]:
        """Each fault's name, what became of it, and the case or the reason behind that."""
        package = self.checker.package
        op = package.description if isinstance(package.description, Op) else None
        cases, harmless = package.cases_in(self.cell), op.harmless if op else {}
        quick = [self._run(case) for case in cases if case.tier == "precommit"]
        others = [case for case in cases if case.tier != "precommit"]
        usual = op.case() if op else cases[0]
        planted = faults([(ran.case, ran.outcome) for ran in quick], cases, usual, self._ask)
        found = {fault.name: self._fate(fault, quick, others) for fault in planted}
        found |= dict(self._untested_types(op)) if op else {}
        if idle := [name for name in harmless if found.get(name, [""])[0] != "SURVIVES"]:
            raise BuildError(f"{package.folder / 'cases.py'}: remove {idle[0]!r} from `harmless`.")
        for name, (fate, why) in found.items():
            yield (name, "exempt", harmless[name]) if harmless.get(name) else (name, fate, why)

    def _fate(self, fault: Fault, quick: list[_Ran], others: list[Case]) -> tuple[Fate, str]:
        effects = set()
        for ran in (ran for ran in quick if fault.applies(ran.case)):
            effects.add(self._effect(fault, ran))
            if "red" in effects:
                return "caught", ran.case.id
        for case in [case for case in others if fault.applies(case)][:FRESH_CASES]:
            if case.id not in self._fresh:
                self._fresh[case.id] = None
                with contextlib.suppress(BuildError):  # one that is red already tells nothing
                    self._fresh[case.id] = self._run(case)
            if fresh := self._fresh[case.id]:
                effects.add(self._effect(fault, fresh))
            if "red" in effects:
                return "SURVIVES", f"add a case like {case.id} to `picked`"
        if "excused" in effects:
            return "hidden by known failures", "it shows only where OpenVINO is already wrong"
        if "within bounds" in effects and fault.must_show:
            return "SURVIVES", "no bound is tight enough; add a well-conditioned case to `picked`"
        return "makes no valid graph" if effects == {"invalid"} else "changes nothing", ""

    def _effect(self, fault: Fault, ran: _Ran) -> _Effect:
        outcome, ops_folder = ran.outcome, self.checker.package.folder.parent
        right = outcome.reference.expected
        answer = fault.answer(ran.case, outcome)
        wrong = {name: x for name, x in answer.items() if _differs(x, right.get(name))}
        if not wrong:
            return "none" if answer else "invalid"
        as_tensorflow = replace(outcome, arithmetic=Arithmetic()).answered(
            right | wrong, ops_folder
        )
        if not any(found.check != "bound" for found in as_tensorflow.verdict.findings):
            return "within bounds"
        if not outcome.arithmetic:  # OpenVINO refuses the case
            return "excused"
        faulty = outcome.answered(outcome.actual | wrong, ops_folder)
        return "red" if self.checker.judge(faulty, ran.entries).status == "failed" else "excused"

    def _run(self, case: Case) -> _Ran:
        try:
            reference = self.references.get(case, self.timeout)
            outcome, verdict = self.checker.check(case, reference, self.cell, self.timeout)
        except StageFailedError as failure:
            raise BuildError(f"{case.id}: {failure}") from None
        if not verdict.green:
            raise BuildError(
                f"{case.id} is red with no fault planted. Run it, and mend that first."
            )
        return _Ran(case, outcome, self.checker.entries(reference, self.cell, self.timeout))

    def _ask(self, case: Case) -> Arrays:
        plain = replace(case, later=(), shapes="static", rounding=None)
        with contextlib.suppress(StageFailedError):
            folder = self.checker.package.folder
            return self.checker.pipeline.record(folder, plain, 0, self.timeout).expected
        return {}

    def _untested_types(self, op: Op) -> Iterator[tuple[str, tuple[Fate, str]]]:
        for dtype in (t for t in EVERY_TYPE if t not in op.recipe.tensor.dtypes):
            with contextlib.suppress(ValueError, TypeError, OverflowError):  # no such data
                if self._ask(self.checker.package.adopt(op.case(dtype=dtype))):
                    fix = "TensorFlow has a kernel for it; add it to the Tensor"
                    yield f"a fault in {dtype} alone", ("SURVIVES", fix)


def _differs(wrong: Array, right: Array | None) -> bool:
    return right is not None and (wrong.shape, wrong.tobytes()) != (right.shape, right.tobytes())

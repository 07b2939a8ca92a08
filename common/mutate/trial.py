"""Judges each fault of one op as the precommit tier would, had OpenVINO given that answer."""

import contextlib
import functools
import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Literal

from common.core import layout
from common.core.arithmetic import Arithmetic
from common.core.case import Case
from common.core.cell import Cell
from common.core.data import EVERY_TYPE
from common.core.errors import BuildError
from common.core.reference import Reference
from common.core.tensors import Array, Arrays
from common.describe import Op
from common.engines.checker import Checker
from common.engines.outcome import Outcome
from common.engines.references.store import References
from common.engines.references.writer import CaseSkippedError
from common.engines.worker import StageFailedError
from common.known.answers import is_same_failure
from common.known.entries import KnownFailure
from common.known.matcher import excuses
from common.mutate import conditions, garbage, steps
from common.mutate.faults import Fault, faults

Fate = Literal[
    "caught",
    "changes nothing",
    "makes no valid graph",
    "has no TFLite file",
    "hidden by known failures",
    "exempt",
    "SURVIVES",
]
_Effect = Literal["invalid", "none", "within bounds", "excused", "overlooked", "red"]

FRESH_CASES = 8  # nightly ones, tried before a fault is said to change nothing
_TOO_WIDE = "an entry excuses more than its cause; narrow it, or run with --record-answers"


@dataclass(frozen=True)
class _Ran:
    case: Case
    outcome: Outcome
    entries: list[KnownFailure]

    def is_as_bad_as(self, faulty: Outcome) -> bool:
        """Whether the real answer is unpredictable, or breaks the op's promises in the same way."""
        findings = self.outcome.verdict.findings
        if any(e.unpredictable and excuses(e, f) for e in self.entries for f in findings):
            return True
        digests = [found.answer for found in findings]
        return any(digests) and digests == [found.answer for found in faulty.verdict.findings]


@dataclass
class Trial:
    checker: Checker
    references: References
    cell: Cell
    timeout: float
    overwritten: int = 0  # the answers that were given garbage
    still_green: int = 0  # those of them that no case noticed
    _references: dict[tuple[str, str | None], Reference | None] = field(default_factory=dict)
    _nightly: dict[str, _Ran | None] = field(default_factory=dict)

    def fates(self) -> Iterator[tuple[str, Fate, str]]:
        """Each fault's name, what became of it, and the case or the reason behind that."""
        package = self.checker.package
        op = package.description if isinstance(package.description, Op) else None
        cases, harmless = package.cases_in(self.cell), op.harmless if op else {}
        quick = [ran for case in cases if case.tier == "precommit" and (ran := self._run(case))]
        others = [case for case in cases if case.tier != "precommit"]
        planted = self._faults(quick, cases, op)
        found = {fault.name: self._fate(fault, quick, others) for fault in planted}
        found |= dict(self._garbage(quick))
        found |= dict(self._untested_types(op)) if op and self._owns_types else {}
        idle = [name for name in harmless if found.get(name, [""])[0] != "SURVIVES"]
        if idle and not self.cell.frontend.reads_tflite:  # which has only some of the cases
            raise BuildError(f"{package.folder / 'cases.py'}: remove {idle[0]!r} from `harmless`.")
        for name, (fate, why) in found.items():
            yield (name, "exempt", harmless[name]) if harmless.get(name) else (name, fate, why)

    @property
    def _is_pattern(self) -> bool:
        """The types and the lists of a pattern's ops are for their own packages to test."""
        return layout.is_pattern(self.checker.package.folder)

    @property
    def _owns_types(self) -> bool:
        """TensorFlow's kernels say nothing of the types that TFLite has."""
        return not (self._is_pattern or self.cell.frontend.reads_tflite)

    def _faults(self, quick: list[_Ran], cases: list[Case], op: Op | None) -> Iterator[Fault]:
        usual = op.case() if op else cases[0]
        yield from faults(
            [(ran.case, ran.outcome) for ran in quick], cases, usual, self._ask_instead
        )
        for main in list(usual.arrays(0))[:1]:
            yield from conditions.of_sizes(cases, main)
        yield from conditions.of_counts([ran.case for ran in quick], functools.cache(self._counts))
        if op:
            yield from conditions.of_options(cases, op, self._ask_instead)

    def _fate(self, fault: Fault, quick: list[_Ran], others: list[Case]) -> tuple[Fate, str]:
        effects = set()
        for ran in (ran for ran in quick if fault.applies(ran.case)):
            effects.add(self._effect(ran, fault.answer(ran.case, ran.outcome.reference)))
            if "red" in effects:
                return "caught", ran.case.id
        for case in itertools.islice(filter(fault.applies, others), FRESH_CASES):
            effects |= self._nightly_effects(fault, case)
            if "red" in effects:
                return "SURVIVES", f"add a case like {case.id} to `picked`"
        if self.cell.frontend.reads_tflite and not effects:
            return "has no TFLite file", ""
        if fault.needs_case and not effects:
            return "SURVIVES", "no case has so many; add one to `picked`"
        if "overlooked" in effects:
            return "SURVIVES", _TOO_WIDE
        if "excused" in effects:
            return "hidden by known failures", "it shows only where OpenVINO is already wrong"
        if "within bounds" in effects and fault.must_show:
            return "SURVIVES", "no bound is tight enough; add a well-conditioned case to `picked`"
        return "makes no valid graph" if effects == {"invalid"} else "changes nothing", ""

    def _nightly_effects(self, fault: Fault, case: Case) -> set[_Effect]:
        """OpenVINO runs the case only if the fault changes its answer."""
        if not (reference := self._reference(case)):
            return set()
        answer = fault.answer(case, reference)
        if not _changed(answer, reference.expected):
            return {"none" if answer else "invalid"}
        if case.id not in self._nightly:
            self._nightly[case.id] = None
            with contextlib.suppress(BuildError):  # one that is red already tells nothing
                self._nightly[case.id] = self._run(case)
        ran = self._nightly[case.id]
        return {self._effect(ran, answer)} if ran else set()

    def _effect(self, ran: _Ran, answer: Arrays) -> _Effect:
        outcome, ops_folder = ran.outcome, self.checker.package.folder.parent
        right = outcome.reference.expected
        wrong = _changed(answer, right)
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
        verdict = self.checker.judge(faulty, ran.entries)
        if verdict.status == "failed":
            return "red"
        return "excused" if is_same_failure(outcome.verdict, verdict, ran.entries) else "overlooked"

    def _garbage(self, quick: list[_Ran]) -> Iterator[tuple[str, tuple[Fate, str]]]:
        """Unlike the other faults, it must turn every answer red, and not only one."""
        ops_folder, overlooked = self.checker.package.folder.parent, []
        for ran in quick:
            if not (wrong := garbage.answer(ran.outcome)):
                continue
            self.overwritten += 1
            faulty = ran.outcome.answered(ran.outcome.actual | wrong, ops_folder)
            if self.checker.judge(faulty, ran.entries).green:
                self.still_green += 1
                if not ran.is_as_bad_as(faulty):
                    overlooked.append(ran.case.id)
        if overlooked:
            yield garbage.NAME, ("SURVIVES", f"in {overlooked[0]}, {_TOO_WIDE}")
        elif self.still_green:
            why = f"{self.still_green} of {self.overwritten} answers are no better without it"
            yield garbage.NAME, ("hidden by known failures", why)
        elif self.overwritten:
            yield garbage.NAME, ("caught", f"in all {self.overwritten} answers")

    def _run(self, case: Case) -> _Ran | None:
        """None for a case that TFLite has no file of."""
        try:
            reference = self.references.get(case, self.timeout)
            outcome, verdict = self.checker.check(case, reference, self.cell, self.timeout)
        except CaseSkippedError:
            return None
        except StageFailedError as failure:
            raise BuildError(f"{case.id}: {failure}") from None
        if not verdict.green:
            raise BuildError(
                f"{case.id} is red with no fault planted. Run it, and mend that first."
            )
        return _Ran(case, outcome, self.checker.entries(reference, self.cell, self.timeout))

    def _reference(self, case: Case) -> Reference | None:
        if (key := (case.id, case.tflite)) not in self._references:
            self._references[key] = None
            with contextlib.suppress(StageFailedError):
                self._references[key] = self.references.get(case, self.timeout)
        return self._references[key]

    def _counts(self, case: Case) -> dict[str, int]:
        reference = self._reference(replace(case, tflite=None))  # TensorFlow's graph is counted
        ops = () if self._is_pattern else self.checker.target.ops
        return (
            self.checker.pipeline.tensorflow.count(reference, ops, self.timeout)
            if reference
            else {}
        )

    def _ask_instead(self, case: Case, reference: Reference, altered: Case) -> Arrays:
        """An altered TFLite file would have other scales, so TensorFlow tells what would change."""
        wrong = self._ask(altered)
        if not (case.tflite and wrong):
            return wrong
        right = self._ask(replace(case, operands=steps.real_operands(case, reference)))
        return steps.as_the_file_gives(reference, right, wrong)

    def _ask(self, case: Case) -> Arrays:
        plain = replace(case, later=(), shapes="static", tflite=None)
        with contextlib.suppress(StageFailedError):
            return self.checker.pipeline.tensorflow.answer(
                self.checker.package.folder, plain, self.timeout
            )
        return {}

    def _untested_types(self, op: Op) -> Iterator[tuple[str, tuple[Fate, str]]]:
        for dtype in (t for t in EVERY_TYPE if t not in op.recipe.tensor.dtypes):
            with contextlib.suppress(ValueError, TypeError, OverflowError):  # no such data
                if self._ask(self.checker.package.adopt(op.case(dtype=dtype))):
                    fix = "TensorFlow has a kernel for it; add it to the Tensor"
                    yield f"a fault in {dtype} alone", ("SURVIVES", fix)


def _changed(answer: Arrays, right: Arrays) -> Arrays:
    return {name: x for name, x in answer.items() if _differs(x, right.get(name))}


def _differs(wrong: Array, right: Array | None) -> bool:
    return right is not None and (wrong.shape, wrong.tobytes()) != (right.shape, right.tobytes())

"""A team's own file, which says where their build differs from the shipped known failures.

A case that it lists is held to its line alone. docs/gate.md has the format.
"""

import json
import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

import msgspec
import xxhash
from msgspec.structs import replace

from common.core.cell import ALL_CELLS, Cell
from common.core.environment import Environment
from common.core.errors import suggest
from common.core.files import SCHEMA, read_json, write_atomically
from common.core.verdict import Cause, Finding, Verdict
from common.known.answers import ANYTHING, is_among, json_table, setting_of

EXPECTED = Cause("expected", "expected", "The file of expectations lists this failure.")
AS_SHIPPED = "known"  # in place of an answer, where a shipped entry holds the answer


class Expected(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """What one case does."""

    fails: tuple[str, ...]  # a mark for each finding, so none if it passes
    said: str = ""  # for a reader
    note: str = ""  # the team's own words

    def allows(self, found: Finding, verdict: Verdict) -> bool:
        marks = {_exact_mark(found), _mark(found, verdict)}
        return ANYTHING in self.fails or any(is_among(mark, self.fails) for mark in marks)

    def is_met_by(self, verdict: Verdict) -> bool:
        """Whether the case is neither worse nor better."""
        same_count = ANYTHING in self.fails or len(verdict.findings) >= len(self.fails)
        return same_count and all(self.allows(found, verdict) for found in verdict.findings)


class Expectations(msgspec.Struct, forbid_unknown_fields=True):
    cells: dict[str, dict[str, Expected]]  # by section, and then by case
    schema: int = SCHEMA

    def __post_init__(self) -> None:
        names = [cell.name for cell in ALL_CELLS]
        for section in self.cells:
            if (cell := section.partition("+")[0].partition("@")[0]) not in names:
                raise ValueError(f"{cell!r} is no cell ({suggest(cell, names).rstrip('.')})")

    @classmethod
    def load(cls, path: Path) -> "Expectations":
        return read_json(path, cls, fix="Correct it; docs/gate.md gives its format")

    def save(self, path: Path) -> None:
        """With a line for each case, so that a diff shows which ones changed."""
        tables = [
            json_table(section, [_line(*item) for item in sorted(cases.items())], 2)
            for section, cases in sorted(self.cells.items())
            if cases
        ]
        text = f'{{"schema": {SCHEMA}, {json_table("cells", tables, 1)}}}\n'
        write_atomically(path.resolve(), text.encode())

    def only(self, wanted: Callable[[str], bool]) -> "Expectations":
        """With the lines of these cases alone."""
        kept = {s: {c: e for c, e in cases.items() if wanted(c)} for s, cases in self.cells.items()}
        return Expectations({section: cases for section, cases in kept.items() if cases})

    def of_package(self, name: str) -> "Expectations":
        """The id of a test written by hand is pytest's, and has the package in its path."""
        return self.only(lambda case: case.startswith(f"{name}-") or f"/{name}/" in case)

    def changed_cases(self, other: "Expectations") -> set[str]:
        ours, theirs = (
            {(section, *line) for section, cases in each.cells.items() for line in cases.items()}
            for each in (self, other)
        )
        return {case for _, case, _ in ours ^ theirs}

    def judge(self, verdict: Verdict, cell: Cell, where: Environment) -> Verdict:
        """`verdict` is the one that the shipped known failures give."""
        if not verdict.checked:
            return verdict
        if line := self._line_for(verdict.id, _sections(cell, where)):
            return replace(_held(verdict, line), shipped=verdict.status)
        if verdict.status == "fixed":  # which the shipped entries alone would make red
            status = "known" if verdict.findings else "passed"
            message = "; ".join(map(str, verdict.findings))
            return replace(
                verdict, status=status, message=message, causes=(), shipped="fixed", better=True
            )
        return replace(verdict, better=verdict.green and bool(verdict.mended))

    def accept(
        self, verdicts: Sequence[Verdict], cell: Cell, where: Environment, kernels_only: bool
    ) -> list[tuple[str, Expected | None]]:
        """Makes the file expect these verdicts. Returns the new lines, and None for one removed."""
        narrow, wide = sections = _sections(cell, where)
        fixed = {name for case in verdicts if _shipped(case) == "fixed" for name in case.mended}
        changes = []
        for case in verdicts:
            before = self._line_for(case.id, sections)
            if _describes(before, case):
                continue
            said = textwrap.shorten("; ".join(map(str, case.findings)), 200, placeholder=" ...")
            marks = tuple(sorted(_mark(found, case) for found in case.findings))
            line = Expected(marks, said, before.note if before else "")
            self.cells.setdefault(narrow, {}).pop(case.id, None)
            everywhere = self.cells.setdefault(wide, {})
            # While its witness still fails, a defect may only be missing from these kernels.
            is_doubtful = _shipped(case) in ("passed", "known") and set(case.mended) - fixed
            if _describes(everywhere.get(case.id), case):
                pass
            elif kernels_only or is_doubtful:
                self.cells[narrow][case.id] = line
                if not kernels_only:
                    everywhere.pop(case.id, None)
            elif _describes(None, case):
                del everywhere[case.id]
            else:
                everywhere[case.id] = line
            changes.append((case.id, self._line_for(case.id, sections)))
        return changes

    def _line_for(self, case_id: str, sections: Iterable[str]) -> Expected | None:
        tables: Iterable[Mapping[str, Expected]] = (self.cells.get(s, {}) for s in sections)
        return next((table[case_id] for table in tables if case_id in table), None)


def _sections(cell: Cell, where: Environment) -> tuple[str, str]:
    """The one for these kernels alone, which wins, and the one for every processor."""
    setting, has_bf16 = setting_of(cell, where), where.default_precision == "bf16"
    kernels = (where.kernels or "device") + "-vnni" * where.vnni + "-bf16" * has_bf16
    return f"{setting}@{kernels}", setting


def _shipped(verdict: Verdict) -> str:
    return verdict.shipped or verdict.status


def _describes(line: Expected | None, verdict: Verdict) -> bool:
    """With no line, the shipped known failures must describe it."""
    if line:
        return line.is_met_by(verdict)
    return _shipped(verdict) in ("passed", "known") and not verdict.mended


def _held(verdict: Verdict, line: Expected) -> Verdict:
    def held(found: Finding) -> Finding:
        if line.allows(found, verdict):
            return found if _is_as_shipped(found, verdict) else replace(found, known=EXPECTED.name)
        then = f"this instead: {line.said or ', '.join(line.fails)}" if line.fails else "it to pass"
        why = f"The file of expectations expects {then}."
        if found.known:
            why += f" This is the known failure {found.known!r} again."
        return replace(found, known=None, detail=f"{found.detail}\n{why}".lstrip())

    findings = tuple(map(held, verdict.findings))
    named, worse = {found.known for found in findings}, [f for f in findings if not f.known]
    return replace(
        verdict,
        status="failed" if worse else "known" if findings else "passed",
        findings=findings,
        message="; ".join(map(str, worse or findings)),
        causes=tuple(cause for cause in (*verdict.causes, EXPECTED) if cause.name in named),
        better=not worse and not line.is_met_by(verdict),
    )


def _mark(found: Finding, verdict: Verdict) -> str:
    if _is_as_shipped(found, verdict):  # which may allow several answers, or a race
        return f"{found.output or found.stage} {found.check} {AS_SHIPPED}"
    return _exact_mark(found)


def _is_as_shipped(found: Finding, verdict: Verdict) -> bool:
    """A witness that gives another answer keeps its excuse, and gains a finding with no answer."""
    is_repinned = any(f.check == "values" and not f.answer for f in verdict.findings)
    return found.known not in (None, EXPECTED.name) and not is_repinned


def _exact_mark(found: Finding) -> str:
    if found.stage != "compare":
        answer = _digest(found.signature)
    elif found.check == "values" and found.answer:
        answer = found.sketch or _digest((found.answer, found.places))
    else:
        answer = (found.answer or "").replace(" ", "")
    return " ".join(filter(None, [found.output or found.stage, found.check, answer]))


def _digest(value: object) -> str:
    return xxhash.xxh32_hexdigest(msgspec.json.encode(value))


def _line(case_id: str, line: Expected) -> str:
    written = json.dumps(msgspec.to_builtins(line), ensure_ascii=False)
    return f"{json.dumps(case_id)}: {written}"

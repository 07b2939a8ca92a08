"""A package's answers.json: how each case that an entry covers went wrong, or that it did not.

An entry says which graphs its cause can reach. The record keeps it from excusing anything there
but what was seen. docs/recording-a-failure.md has the format.
"""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import msgspec
from packaging.version import Version

from common.core.cell import Cell
from common.core.environment import Environment
from common.core.errors import BuildError
from common.core.files import SCHEMA, read_json, write_atomically
from common.core.layout import ANSWERS
from common.core.verdict import Finding, Marks, Verdict
from common.judge import sketch
from common.known.entries import KnownFailure
from common.known.matcher import excuses

ANYTHING = "anything"  # the mark of an unpredictable entry, in a case that has shown it


class _AnswersFile(msgspec.Struct, forbid_unknown_fields=True):
    schema: int = SCHEMA
    since: dict[str, str] = {}  # the oldest release that was recorded, for each setting
    # By entry, then by the settings that agree, joined by spaces, and then by case.
    entries: dict[str, dict[str, dict[str, list[str]]]] = {}

    def __post_init__(self) -> None:
        for release in self.since.values():
            Version(release)  # raises ValueError


@dataclass
class Answers:
    since: dict[str, str] = field(default_factory=dict)
    seen: dict[tuple[str, str, str], list[str]] = field(
        default_factory=dict
    )  # setting, case, entry

    @classmethod
    def load(cls, folder: Path) -> "Answers":
        path = folder / ANSWERS
        document = read_json(path, _AnswersFile, BuildError) if path.exists() else _AnswersFile()
        seen = {
            (setting, case, entry): marks
            for entry, groups in document.entries.items()
            for settings, cases in groups.items()
            for setting in settings.split()
            for case, marks in cases.items()
        }
        return cls(document.since, seen)

    def hold(
        self, verdict: Verdict, entries: Sequence[KnownFailure], cell: Cell, where: Environment
    ) -> Verdict:
        """Takes back each excuse that goes beyond the record. `entries` cover the case."""
        setting = setting_of(cell, where)
        if setting not in self.since or _release(where) < Version(self.since[setting]):
            return verdict

        def held(found: Finding) -> Finding:
            if not found.known:
                return found
            excusing = [entry for entry in entries if excuses(entry, found)]
            records = {e.name: self.seen.get((setting, verdict.id, e.name)) for e in excusing}
            for entry in excusing:
                marks = records[entry.name]
                if marks is None or is_among(_mark(entry, found), marks):
                    return msgspec.structs.replace(found, known=entry.name)
            if not excusing:
                return found
            entry = next((e for e in excusing if records[e.name]), excusing[0])
            why = _against_the_record(entry, records[entry.name] or [], found)
            detail = f"{found.detail}\n{why}".lstrip()
            return msgspec.structs.replace(found, known=None, detail=detail)

        findings = tuple(map(held, verdict.findings))
        verdict = self._with_mended(verdict, entries, setting)
        if all(
            bool(a.known) == bool(b.known) for a, b in zip(findings, verdict.findings, strict=True)
        ):
            return msgspec.structs.replace(verdict, findings=findings)
        named = {found.known for found in findings}
        return msgspec.structs.replace(
            verdict,
            status="failed",
            findings=findings,
            message="; ".join(str(found) for found in findings if not found.known),
            causes=tuple(cause for cause in verdict.causes if cause.name in named),
        )

    def _with_mended(
        self, verdict: Verdict, entries: Sequence[KnownFailure], setting: str
    ) -> Verdict:
        """Adds the entries whose recorded symptoms are all gone from the case."""
        by_chance = (
            self.seen.get((setting, verdict.id, entry.name)) != []
            for entry in entries
            if entry.unpredictable or entry.damages_memory
        )
        if verdict.stage not in (None, "compare") or any(by_chance):
            return verdict
        wrong = tuple(f"{found.output} {found.check}" for found in verdict.findings)
        records = {e.name: self.seen.get((setting, verdict.id, e.name), []) for e in entries}
        mended = {
            name
            for name, marks in records.items()
            if marks and not any(mark.startswith(wrong) for mark in marks)
        }
        return msgspec.structs.replace(verdict, mended=tuple(sorted({*verdict.mended, *mended})))

    def has_stopped(self, entry: KnownFailure, case_id: str) -> bool:
        """Whether this entry has kept the case from an answer, in any setting."""
        records = (self.seen.get((setting, case_id, entry.name), []) for setting in self.since)
        return any(
            mark == ANYTHING or mark.endswith((" error", " crash", " timeout"))
            for marks in records
            for mark in marks
        )

    def require(self, verdict: Verdict, marks: Marks, cell: Cell, where: Environment) -> Verdict:
        """Fails a case that an entry covers with no record of it."""
        setting = setting_of(cell, where)
        lacking = [name for name in marks if (setting, verdict.id, name) not in self.seen]
        if not lacking:
            return verdict
        message = (
            f"{lacking[0]!r} covers it, but {ANSWERS} lacks it. Rerun it with --record-answers."
        )
        findings = (*verdict.findings, Finding("build", "error", message))
        return msgspec.structs.replace(
            verdict, status="failed", stage="build", message=message, findings=findings
        )

    def add(self, verdicts: Iterable[Verdict], cell: Cell, where: Environment) -> int:
        """Keeps what other processors and releases gave. Returns how many cases it learnt from."""
        setting, changed = setting_of(cell, where), set()
        for verdict in (verdict for verdict in verdicts if verdict.green):
            for entry, marks in verdict.marks.items():
                before = self.seen.get((setting, verdict.id, entry))
                new = [mark for mark in marks if not is_among(mark, before or [])]
                if new or before is None:
                    self.seen[setting, verdict.id, entry] = sorted([*(before or []), *new])
                    changed.add(verdict.id)
        if changed:
            earlier = Version(self.since.get(setting, str(_release(where))))
            self.since[setting] = str(min(earlier, _release(where)))
        return len(changed)

    def keep_only(self, cases: Collection[str], entries: Collection[str]) -> None:
        self.seen = {k: v for k, v in self.seen.items() if k[1] in cases and k[2] in entries}

    def save(self, folder: Path) -> None:
        """With a line for each case, so that a diff shows which ones changed."""
        agreeing = defaultdict(list)
        for (setting, case, entry), marks in sorted(self.seen.items()):
            agreeing[entry, case, json.dumps(marks)].append(setting)
        lines: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        for (entry, case, written), settings in sorted(agreeing.items()):
            lines[entry][" ".join(settings)].append(f"{json.dumps(case)}: {written}")
        tables = [
            json_table(
                entry, [json_table(settings, cases, 3) for settings, cases in sorted(by.items())], 2
            )
            for entry, by in lines.items()
        ]
        head = f'"schema": {SCHEMA}, "since": {json.dumps(self.since, sort_keys=True)}'
        write_atomically(
            folder / ANSWERS, f"{{{head}, {json_table('entries', tables, 1)}}}\n".encode()
        )


def marks_of(verdict: Verdict, entries: Sequence[KnownFailure]) -> Marks:
    """What each of these entries excused in this case, as the record writes it."""
    marks: Marks = {}
    # A race may show on another machine though it does not here. Its prediction holds it instead.
    for entry in (entry for entry in entries if not (entry.unpredictable and entry.predicts)):
        own = {_mark(entry, found) for found in verdict.findings if excuses(entry, found)}
        marks[entry.name] = sorted({*marks.get(entry.name, ()), *own})
    return marks


def is_same_failure(real: Verdict, other: Verdict, entries: Sequence[KnownFailure]) -> bool:
    """Whether a record of the real verdict would excuse the other one."""
    recorded = marks_of(real, entries)
    return all(
        any(
            entry.name not in recorded or is_among(_mark(entry, found), recorded[entry.name])
            for entry in entries
            if excuses(entry, found)
        )
        for found in other.findings
    )


def setting_of(cell: Cell, where: Environment) -> str:
    """A cell, with whatever else changes its wrong answers wholesale."""
    unusual = {
        f"{where.precision_used}": where.precision_used not in (None, "f32"),
        "sse41": where.kernels == "sse41",
        "emulated": where.emulated,
    }
    return "+".join([cell.name, *(word for word, holds in unusual.items() if holds)])


def _against_the_record(entry: KnownFailure, marks: Sequence[str], found: Finding) -> str:
    then = "went wrong in another way" if marks else "did not show it"
    recorded = f"recorded: {' or '.join(marks)}\nnow: {_mark(entry, found)}\n" * bool(marks)
    return (
        f"{entry.key!r} covers this case, which {then} when it was recorded.\n"
        f"its cause: {' '.join(entry.cause.split())}\n{recorded}"
        "If that is the cause here too, rerun with --record-answers, or use `layercheck accept`."
    )


def _mark(entry: KnownFailure, found: Finding) -> str:
    if entry.unpredictable:
        return ANYTHING
    answer = None if entry.predicts else found.sketch or (found.answer or "").replace(" ", "")
    return " ".join(filter(None, [found.output or found.stage, found.check, answer]))


def is_among(mark: str, recorded: Sequence[str]) -> bool:
    what, _, answer = mark.rpartition(" ")
    similar = (other.rpartition(" ")[2] for other in recorded if other.startswith(f"{what} "))
    return mark in recorded or any(
        "~" in answer and "~" in other and sketch.are_alike(other, answer) for other in similar
    )


def _release(where: Environment) -> Version:
    return Version(where.openvino.partition("-")[0])


def json_table(key: str, items: Sequence[str], depth: int) -> str:
    inside = ",".join(f"\n{' ' * depth}{item}" for item in items)
    return f"{json.dumps(key)}: {{{inside}\n{' ' * (depth - 1)}}}"

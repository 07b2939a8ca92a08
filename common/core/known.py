"""Known failures: the entries of known_failures.toml, and what they excuse."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from packaging.specifiers import InvalidSpecifier, SpecifierSet

from common.core.cell import ALL_CELLS, Cell
from common.core.errors import BuildError
from common.core.files import SCHEMA, read_toml
from common.core.verdict import Cause, Check, Environment, Finding, Verdict

FILE_NAME = "known_failures.toml"

Text = Annotated[str, msgspec.Meta(pattern=r"\S")]
Patterns = Annotated[tuple[Text, ...], msgspec.Meta(min_length=1)]


class KnownFailure(msgspec.Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    name: Text
    kind: Literal["defect", "limitation"]
    cause: Text
    link: str | None = None
    cases: Patterns
    cells: Patterns
    openvino: Text  # a range of versions
    stage: Literal["convert", "compile", "infer", "compare"]
    outputs: tuple[str, ...] = ()
    checks: tuple[Check, ...] = ("error",)
    error: Text  # a regular expression, searched for in the message
    intermittent: bool = False
    emulated: bool = False  # of GPUs, only the emulated one showed it: hardware is not excused
    computed_in: Literal["f32", "f16"] | None = None

    def __post_init__(self) -> None:
        try:
            SpecifierSet(self.openvino)
            re.compile(self.error)
        except InvalidSpecifier:
            raise ValueError('`openvino` must be a range such as ">=2025,<2026.5"') from None
        except re.error as error:
            raise ValueError(f"`error` is not a regular expression: {error}") from None
        if self.stage == "compare" and (not self.outputs or "error" in self.checks):
            raise ValueError("an entry for the compare stage must name its `outputs` and `checks`")
        for pattern in self.cells:
            if not any(fnmatchcase(cell.name, pattern.lower()) for cell in ALL_CELLS):
                raise ValueError(f"{pattern!r} matches no cell; write it as cpu-*-new or *-legacy")

    def covers(self, case_id: str) -> bool:
        return any(matches(pattern, case_id) for pattern in self.cases)

    def holds_in(self, cell: Cell, environment: Environment) -> bool:
        release = environment.openvino.partition("-")[0]  # the rest is a build number and commit
        return (
            any(fnmatchcase(cell.name, pattern.lower()) for pattern in self.cells)
            and SpecifierSet(self.openvino).contains(release, prereleases=True)
            and (environment.emulated or not self.emulated or cell.device == "CPU")
            and self.computed_in in (None, environment.precision_used)
        )

    def excuses(self, finding: Finding) -> bool:
        return (
            finding.stage == self.stage
            and finding.check in self.checks
            and (finding.stage != "compare" or finding.output in self.outputs)
            and re.search(self.error, finding.message) is not None
        )


class _Document(msgspec.Struct, forbid_unknown_fields=True):
    schema: int = SCHEMA
    failure: list[KnownFailure] = []


def matches(pattern: str, case_id: str) -> bool:
    """Each term is a glob for a word of the id, or the whole id; `a|b` is either, `!a` is not."""
    names = [case_id, *case_id.split("-")]

    def present(term: str) -> bool:
        return any(fnmatchcase(name, glob) for glob in term.split("|") for name in names)

    return all(present(term.lstrip("!")) != term.startswith("!") for term in pattern.split())


def may_crash(case_id: str, entries: Sequence[KnownFailure]) -> bool:
    return any("crash" in entry.checks and entry.covers(case_id) for entry in entries)


def load(op_folder: Path, case_ids: Sequence[str] | None = None) -> list[KnownFailure]:
    """With all the op's case ids, also refuses a pattern that matches none of them."""
    path = op_folder / FILE_NAME
    keywords = {"kind", "stage", "checks", "computed_in"}
    entries = read_toml(path, _Document, any_case=keywords).failure if path.exists() else []
    names = [entry.name for entry in entries]
    for entry in entries:
        if names.count(entry.name) > 1:
            raise BuildError(f"{path}: two entries are named {entry.name!r}. Rename one.")
        for pattern in entry.cases if case_ids is not None else ():
            if not any(matches(pattern, case_id) for case_id in case_ids or ()):
                raise BuildError(
                    f"{path}: in {entry.name!r}, {pattern!r} matches none of the op's cases. "
                    f"Correct or remove it; `layercheck query {op_folder.name} --cases` lists them."
                )
    return entries


def judge(verdict: Verdict, entries: Sequence[KnownFailure]) -> Verdict:
    """Turns passed or failed into known or fixed, given the entries that hold in this cell."""
    if verdict.status == "skipped":
        return verdict
    entries = [entry for entry in entries if entry.covers(verdict.id)]
    findings = tuple(
        msgspec.structs.replace(
            found, known=next((e.name for e in entries if e.excuses(found)), None)
        )
        for found in verdict.findings
    )
    seen = [entry for entry in entries if any(map(entry.excuses, findings))]
    verdict = msgspec.structs.replace(verdict, findings=findings, causes=_causes(seen))
    if unexcused := [found for found in findings if found.known is None]:
        return msgspec.structs.replace(verdict, message="; ".join(map(str, unexcused)))

    # An entry is stale when the case came through the entry's stage without its failure.
    stages = ["convert", "compile", "infer", "compare"]
    cleared = (
        stages if verdict.stage in (None, "compare") else stages[: stages.index(verdict.stage)]
    )
    stale = [e for e in entries if e not in seen and e.stage in cleared and not e.intermittent]
    if stale:
        names = ", ".join(repr(entry.name) for entry in stale)
        message = (
            f"no longer fails as {names} records. In {verdict.op}/{FILE_NAME}, "
            "end its `openvino` range or narrow its `cases`."
        )
        return msgspec.structs.replace(
            verdict, status="fixed", message=message, causes=_causes(stale)
        )
    return msgspec.structs.replace(verdict, status="known") if findings else verdict


def _causes(entries: Sequence[KnownFailure]) -> tuple[Cause, ...]:
    return tuple(Cause(entry.name, entry.kind, entry.cause, entry.link) for entry in entries)

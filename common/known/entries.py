"""Known failures: the entries of known_failures.toml, and what they excuse."""

import functools
import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from packaging.specifiers import InvalidSpecifier, SpecifierSet

from common.core import layout
from common.core.cell import ALL_CELLS, Cell
from common.core.environment import Environment
from common.core.errors import BuildError
from common.core.facts import Facts, holds
from common.core.files import SCHEMA, read_toml
from common.core.precision import Computed
from common.core.verdict import Cause, Check, Finding, Verdict
from common.known.vocabulary import check_conditions

FILE_NAME = "known_failures.toml"
STAGES = ("convert", "compile", "infer", "compare")

Text = Annotated[str, msgspec.Meta(pattern=r"\S")]
Patterns = Annotated[tuple[Text, ...], msgspec.Meta(min_length=1)]
Stage = Literal["convert", "compile", "infer", "compare"]
Conditions = dict[str, Any]


class KnownFailure(msgspec.Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    """docs/recording-a-failure.md explains each field."""

    name: Text
    kind: Literal["defect", "limitation"]
    cause: Text
    link: str | None = None
    workaround: str | None = None
    # Where it holds
    cells: Patterns
    openvino: Text = ">=2024.6"
    emulated: bool = False  # of GPUs, only the emulated one showed it
    computed_in: Computed | tuple[Computed, ...] = ()
    kernels: Text = "*"
    # Which graphs it covers: by their facts, or by globs for their ids
    when: Conditions | list[Conditions] = []
    cases: tuple[Text, ...] = ()
    # What goes wrong
    stage: Stage | Annotated[tuple[Stage, ...], msgspec.Meta(min_length=1)]
    outputs: tuple[str, ...] = ()
    checks: tuple[Check, ...] = ()
    error: Text = "."  # a regular expression, searched for in the message
    predicts: str | None = None
    damages_memory: bool = False  # so it can end a run with any error, crash or hang
    # What holds it to account
    witness: dict[str, Any] | None = None
    unpredictable: Text | None = None  # why no one can say what the witness gives
    intermittent: bool = False  # with `cases`: a pass is not a fix

    def __post_init__(self) -> None:
        try:
            SpecifierSet(self.openvino)
            re.compile(self.error)
        except InvalidSpecifier:
            raise ValueError('`openvino` must be a range such as ">=2025,<2026.5"') from None
        except re.error as error:
            raise ValueError(f"`error` is not a regular expression: {error}") from None
        if bool(self.when) == bool(self.cases):
            raise ValueError("say which graphs the entry covers, with `when` alone")
        if self.when and (self.witness is None or self.intermittent):
            raise ValueError("an entry with `when` has a `witness`, and is never `intermittent`")
        if self.cases and self.stage == "compare" and (not self.outputs or self._is_refusal):
            raise ValueError("an entry for the compare stage must name its `outputs` and `checks`")
        if self.when and self._is_refusal and (self.error == "." or self.stages == ("compare",)):
            raise ValueError("a refusal needs its `error`, and a stage before compare")
        if "bound" in self.checks:
            raise ValueError("a bound that accepts zeros is the case's fault, and has no excuse")
        for conditions in self.conditions:
            try:
                check_conditions(conditions)
            except ValueError as error:
                raise ValueError(f"in the `when` of {self.name!r}, {error}") from None
        for pattern in self.cells:
            if not any(fnmatchcase(cell.name, pattern.lower()) for cell in ALL_CELLS):
                raise ValueError(f"{pattern!r} matches no cell; write it as cpu-*-new or *-legacy")

    @property
    def conditions(self) -> list[Conditions]:
        return self.when if isinstance(self.when, list) else [self.when]

    @property
    def stages(self) -> tuple[Stage, ...]:
        return (self.stage,) if isinstance(self.stage, str) else self.stage

    @property
    def precisions(self) -> tuple[Computed, ...]:
        return (self.computed_in,) if isinstance(self.computed_in, str) else self.computed_in

    @property
    def excused_checks(self) -> tuple[Check, ...]:
        return self.checks or (
            ("values",) if self.when and self.stages == ("compare",) else ("error",)
        )

    @property
    def takes_any_values(self) -> bool:
        """Whether only the record in answers.json says which wrong values it excuses."""
        return "compare" in self.stages and "values" in self.excused_checks and not self.predicts

    @property
    def _is_refusal(self) -> bool:
        return "error" in self.excused_checks

    def covers(self, case_id: str, facts: Sequence[Facts] = ()) -> bool:
        """Whether one node meets all the conditions of one `when`, or the id fits a glob."""
        by_facts = any(node.satisfy(each, facts) for each in self.conditions for node in facts)
        return by_facts or any(matches(pattern, case_id) for pattern in self.cases)

    def names_cell(self, cell: Cell) -> bool:
        return holds("|".join(self.cells), [cell.name])

    def holds_in(self, cell: Cell, environment: Environment) -> bool:
        return (
            self.names_cell(cell)
            and _in_range(self.openvino, environment.openvino)
            and (environment.emulated or not self.emulated or cell.device == "CPU")
            and (not self.precisions or environment.precision_used in self.precisions)
            and holds(self.kernels, [environment.kernels or "", *["vnni"] * environment.vnni])
        )

    def excuses(self, finding: Finding) -> bool:
        if finding.stage == "compare" and (
            (self.outputs and finding.output not in self.outputs)
            or self.predicts not in (None, *finding.predicted_by)
        ):
            return False
        return (
            finding.stage in self.stages
            and finding.check in self.excused_checks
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


def load(folder: Path, case_ids: Sequence[str] | None = None) -> list[KnownFailure]:
    """One folder's entries. With the op's case ids, also refuses a glob that matches none."""
    path = folder / FILE_NAME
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
                    f"Correct or remove it; `layercheck query {folder.name} --cases` lists them."
                )
    return entries


@functools.cache
def load_shared(root: Path) -> list[KnownFailure]:
    """The causes that cross ops. A user's entry replaces the shipped one of the same name."""
    by_name = {entry.name: entry for home in layout.with_shipped(root) for entry in load(home)}
    return list(by_name.values())


def load_all(ops_folder: Path) -> list[KnownFailure]:
    """Every entry that can be told from a graph alone: the patterns', and then the ops'."""
    return [entry for root in layout.roots(ops_folder)[::-1] for entry in load_under(root)]


@functools.cache
def load_under(root: Path) -> list[KnownFailure]:
    """Those with a `when` in ops/ or in patterns/: the packages' own, then the shared ones."""
    entries = [entry for folder in folders_under(root) for entry in load(folder)]
    return [entry for entry in entries + load_shared(root) if entry.when]


def folders_under(root: Path) -> list[Path]:
    """The packages that have entries. A user's replaces the shipped one of the same name."""
    files = (file for home in layout.with_shipped(root) for file in home.glob(f"*/{FILE_NAME}"))
    by_name = {file.parent.name: file.parent for file in files}
    return [by_name[name] for name in sorted(by_name)]


def judge(
    verdict: Verdict,
    entries: Sequence[KnownFailure],
    facts: Sequence[Facts] = (),
    witnessed: KnownFailure | None = None,
) -> Verdict:
    """Turns passed or failed into known or fixed, given the entries that hold in this cell.

    `witnessed` is the entry whose witness this case is, which must therefore show.
    """
    if verdict.status == "skipped":
        return verdict
    entries = [entry for entry in entries if entry.covers(verdict.id, facts)]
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
    cleared = (
        STAGES if verdict.stage in (None, "compare") else STAGES[: STAGES.index(verdict.stage)]
    )
    due = [entry for entry in entries if entry.cases and not entry.intermittent]
    due += [witnessed] if witnessed and not witnessed.unpredictable else []
    if stale := [e for e in due if e not in seen and set(e.stages) <= set(cleared)]:
        names = ", ".join(repr(entry.name) for entry in stale)
        message = (
            f"no longer fails as {names} records. In its {FILE_NAME}, "
            "end its `openvino` range, or narrow it."
        )
        return msgspec.structs.replace(
            verdict, status="fixed", message=message, causes=_causes(stale)
        )
    return msgspec.structs.replace(verdict, status="known") if findings else verdict


@functools.cache
def _in_range(versions: str, build: str) -> bool:
    release = build.partition("-")[0]  # the rest is a build number and commit
    return SpecifierSet(versions).contains(release, prereleases=True)


def _causes(entries: Sequence[KnownFailure]) -> tuple[Cause, ...]:
    return tuple(Cause(e.name, e.kind, e.cause, e.link, e.workaround, e.openvino) for e in entries)

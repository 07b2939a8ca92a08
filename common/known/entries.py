"""Known failures: the entries of known_failures.toml, and how they are loaded."""

import functools
import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from packaging.specifiers import InvalidSpecifier, SpecifierSet

from common.core import layout, released
from common.core.cell import ALL_CELLS, Cell
from common.core.environment import Environment
from common.core.errors import BuildError
from common.core.files import SCHEMA, read_toml
from common.core.precision import Computed
from common.core.terms import holds
from common.core.verdict import Blame, Check, Component
from common.known.conditions import When
from common.known.vocabulary import check_conditions

FILE_NAME = "known_failures.toml"
FENCE, RANK = "fence", "rank"  # the repairs that need no function
_OF_THE_CAUSE = ("kind", "cause", "link", "component", "passes", "source")  # what `same_as` brings
_KEYWORDS = ("kind", "stage", "checks", "computed_in", "component")  # may be typed in capitals

Text = Annotated[str, msgspec.Meta(pattern=r"\S")]
Patterns = Annotated[tuple[Text, ...], msgspec.Meta(min_length=1)]
Stage = Literal["convert", "compile", "infer", "compare"]


class KnownFailure(
    msgspec.Struct, frozen=True, forbid_unknown_fields=True, kw_only=True, dict=True
):
    """docs/recording-a-failure.md explains each field."""

    name: Text
    same_as: Text | None = None  # the `key` of the entry that describes this cause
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
    when: list[dict[str, Any]] | dict[str, Any] = []
    # What goes wrong
    stage: Stage | Annotated[tuple[Stage, ...], msgspec.Meta(min_length=1)]
    outputs: tuple[str, ...] = ()
    checks: tuple[Check, ...] = ()
    error: Text = "."  # a regular expression, searched for in the message
    predicts: str | None = None
    damages_memory: bool = False  # so it can end a run with any error, crash or hang
    # The part of OpenVINO at fault, as `blame` found it
    component: Component = "unknown"
    passes: tuple[Text, ...] = ()
    source: Text | None = None  # a file in OpenVINO's repository
    # What `fix` does about it
    repair: Text | None = None  # a function in repairs.py, FENCE or RANK
    repair_except: list[dict[str, Any]] | dict[str, Any] = []  # like `when`: what it cannot cure
    # What holds it to account
    witness: dict[str, Any]
    unpredictable: Text | None = None  # why no one can say what the witness gives
    folder: str = ""  # the one that its file lies in

    def __post_init__(self) -> None:
        try:
            SpecifierSet(self.openvino)
            re.compile(self.error)
        except InvalidSpecifier:
            raise ValueError('`openvino` must be a range such as ">=2025,<2026.5"') from None
        except re.error as error:
            raise ValueError(f"`error` is not a regular expression: {error}") from None
        if "error" in self.excused_checks and self.stages == ("compare",):
            raise ValueError("a refusal needs a stage before compare")
        if "error" in self.excused_checks and self.error == "." and not self.witnessed_by_all:
            raise ValueError("a refusal needs its `error`")
        if "bound" in self.checks:
            raise ValueError("a bound that accepts zeros is the case's fault, and has no excuse")
        try:
            check_conditions([*self.conditions, *self.beyond_repair])
        except ValueError as error:
            raise ValueError(f"in the `when` of {self.name!r}, {error}") from None
        for pattern in self.cells:
            if not any(fnmatchcase(cell.name, pattern.lower()) for cell in ALL_CELLS):
                raise ValueError(f"{pattern!r} matches no cell; write it as cpu-*-new or *-legacy")

    @property
    def key(self) -> str:
        """Its name in the whole project: `package/name`, or the name alone if it is shared."""
        package = Path(self.folder).name
        return self.name if package in layout.ROOTS else f"{package}/{self.name}"

    @property
    def cause_key(self) -> str:
        """Equal for the entries of one cause, which users are shown as one."""
        return self.same_as or self.key

    @property
    def blame(self) -> Blame:
        return Blame(self.component, self.passes)

    @functools.cached_property
    def conditions(self) -> list[When]:
        return self._parsed(self.when)

    @functools.cached_property
    def beyond_repair(self) -> list[When]:
        return self._parsed(self.repair_except)

    def _parsed(self, written: list[dict[str, Any]] | dict[str, Any]) -> list[When]:
        tables = written if isinstance(written, list) else [written]
        return [When.parse(table, Path(self.folder)) for table in tables]

    @property
    def stages(self) -> tuple[Stage, ...]:
        return (self.stage,) if isinstance(self.stage, str) else self.stage

    @property
    def precisions(self) -> tuple[Computed, ...]:
        return (self.computed_in,) if isinstance(self.computed_in, str) else self.computed_in

    @property
    def excused_checks(self) -> tuple[Check, ...]:
        return self.checks or (("values",) if self.stages == ("compare",) else ("error",))

    @property
    def takes_any_values(self) -> bool:
        """Whether only the record in answers.json says which wrong values it excuses."""
        return "compare" in self.stages and "values" in self.excused_checks and not self.predicts

    @property
    def witnessed_by_all(self) -> bool:
        """Whether each case that it covers must show it, in place of one witness."""
        return self.witness == {"case": "*"}

    @functools.cached_property
    def host(self) -> Path:
        """The package that runs its witness. A package may hand one only to a pattern."""
        folder, name = Path(self.folder), str(self.witness.get("package", ""))
        if folder.name in layout.ROOTS:
            return layout.package_folder(folder.with_name(layout.OPS), name)
        patterns = folder.parent.with_name(layout.PATTERNS)
        is_pattern = name and any((root / name).is_dir() for root in layout.with_shipped(patterns))
        return patterns / name if is_pattern else folder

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


class _Document(msgspec.Struct, forbid_unknown_fields=True):
    schema: int = SCHEMA
    failure: list[KnownFailure] = []


def load(folder: Path, case_ids: Sequence[str] | None = None) -> list[KnownFailure]:
    """One folder's entries. `case_ids` are those of its package, if all of them are known."""

    def prepare(document: dict[str, Any]) -> dict[str, Any]:
        tables = msgspec.convert(document.get("failure", []), list[dict[str, Any]])
        upgraded = (released.known_failure(table, case_ids) for table in tables)
        whole = (_inherited(table, folder) | table | {"folder": str(folder)} for table in upgraded)
        return document | {"failure": list(whole)}

    path = folder / FILE_NAME
    entries = read_toml(path, _Document, _KEYWORDS, prepare).failure if path.exists() else []
    names = [entry.name for entry in entries]
    if twice := [name for name in names if names.count(name) > 1]:
        raise BuildError(f"{path}: two entries are named {twice[0]!r}. Rename one.")
    return entries


def _inherited(table: dict[str, Any], folder: Path) -> dict[str, Any]:
    """What an entry takes from the one that its `same_as` names. Raises ValueError."""
    if "same_as" not in table:
        return {}
    package, _, name = str(table["same_as"]).rpartition("/")
    own_root = folder if folder.name in layout.ROOTS else folder.parent
    roots = layout.roots(own_root.with_name(layout.OPS))
    homes = [home for root in roots for home in layout.with_shipped(root)[::-1]]
    for path in filter(Path.is_file, (home / package / FILE_NAME for home in homes)):
        if first := _tables_by_name(path, path.read_bytes()).get(name):
            if "same_as" in first:
                raise ValueError(f"{name!r} has a `same_as` itself, so name {first['same_as']!r}")
            return {key: first[key] for key in _OF_THE_CAUSE if key in first}
    raise ValueError(
        f"`same_as` names no entry: {table['same_as']!r}. Write package/name, or a shared name"
    )


@functools.cache
def _tables_by_name(path: Path, _content: bytes) -> dict[object, dict[str, Any]]:
    """Many entries ask for one file. It is parsed again only if its content has changed."""
    tables = read_toml(path, dict[str, Any], _KEYWORDS).get("failure", [])
    return {table.get("name"): table for table in msgspec.convert(tables, list[dict[str, Any]])}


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
    """Those in ops/ or patterns/ that suit any graph: the packages' own, then the shared ones."""
    entries = [entry for folder in folders_under(root) for entry in load(folder)]
    return [entry for entry in entries + load_shared(root) if not entry.witnessed_by_all]


def folders_under(root: Path) -> list[Path]:
    """The packages that have entries. A user's replaces the shipped one of the same name."""
    files = (file for home in layout.with_shipped(root) for file in home.glob(f"*/{FILE_NAME}"))
    by_name = {file.parent.name: file.parent for file in files}
    return [by_name[name] for name in sorted(by_name)]


@functools.cache
def _in_range(versions: str, build: str) -> bool:
    release = build.partition("-")[0]  # the rest is a build number and commit
    return SpecifierSet(versions).contains(release, prereleases=True)

"""The packages in ops/ and patterns/, and the targets that each BUILD.toml declares."""

import contextlib
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from common.core import layout
from common.core.errors import BuildError, suggest
from common.core.files import SCHEMA, read_toml
from common.core.layout import INSTALL_ROOT
from common.known.builtins import twin_of

Kind = Literal["test", "bench"]
KINDS: tuple[Kind, ...] = ("test", "bench")

HARNESS = (INSTALL_ROOT / "layercheck.py", INSTALL_ROOT / "common")
TIMEOUTS = {"small": 30, "medium": 60, "large": 300, "enormous": 900}  # seconds for one case
KNOWN_FAILURES = "known_failures.toml"  # in an op's folder, and in ops/ for those that ops share

_OpType = Annotated[str, msgspec.Meta(pattern=r"^\w+$")]


class _Rule(msgspec.Struct, forbid_unknown_fields=True):
    size: Literal["small", "medium", "large", "enormous"] = "medium"
    tags: list[str] = []
    deps: list[str] = []


class _BuildFile(msgspec.Struct, forbid_unknown_fields=True):
    ops: Annotated[list[_OpType], msgspec.Meta(min_length=1)] | None = None
    builtins: list[_OpType] = []  # TFLite's, beside those that stand for its ops
    tags: list[str] = []  # these and the deps are for both targets
    deps: list[str] = []
    test: _Rule | None = None
    bench: _Rule | None = None
    schema: int = SCHEMA


@dataclass(frozen=True)
class Target:
    folder: Path
    kind: Kind
    size: str
    tags: tuple[str, ...]
    deps: tuple[Path, ...]  # files and folders, with those of other targets followed through
    ops: tuple[str, ...] = ()  # the TensorFlow ops that the package covers

    @property
    def family(self) -> str:
        return self.tags[0] if self.tags else "other"

    @property
    def op(self) -> str:
        return self.folder.name

    @property
    def label(self) -> str:
        return f"{layout.label(self.folder)}:{self.kind}"

    @property
    def source(self) -> Path:
        """A package whose BUILD.toml lists its `ops` need not have this file."""
        return self.folder / f"{self.kind}_{self.op}.py"

    @property
    def timeout(self) -> int:
        return TIMEOUTS[self.size]


def find_ops_folder() -> Path:
    """The nearest ops/ at or above the current folder, or else the installed one."""
    for folder in (Path.cwd(), *Path.cwd().parents):
        if op_names(folder / "ops"):
            return folder / "ops"
    return INSTALL_ROOT / "ops"


def op_names(ops_folder: Path) -> list[str]:
    """Of every package, the patterns among them."""
    return sorted({name for root in layout.roots(ops_folder) for name in names_in(root)})


def covered_ops(ops_folder: Path) -> dict[str, list[str]]:
    """Each TensorFlow op that a package in ops/ lists, with the packages that list it."""
    packages: dict[str, list[str]] = {}
    for name in sorted(names_in(ops_folder)):
        with contextlib.suppress(BuildError):  # said when that package is selected
            for op in _read(ops_folder / name).ops or ():
                packages.setdefault(op, []).append(name)
    return packages


def named_builtins(ops_folder: Path) -> dict[str, list[str]]:
    """Each TFLite builtin that a package or a pattern lists, with those that list it."""
    packages: dict[str, list[str]] = {}
    for name in op_names(ops_folder):
        with contextlib.suppress(BuildError):
            for builtin in _read(layout.package_folder(ops_folder, name)).builtins:
                packages.setdefault(builtin.upper(), []).append(name)
    return packages


def packages_of_builtins(ops_folder: Path, wanted: Iterable[str]) -> dict[str, list[str]]:
    """Those that list the builtin itself, and then those of the op that it stands for."""
    named, covered = named_builtins(ops_folder), covered_ops(ops_folder)
    return {name: named.get(name, []) + covered.get(twin_of(name), []) for name in wanted}


def load_targets(folder: Path) -> dict[Kind, Target]:
    if not re.fullmatch(r"[A-Za-z]\w*", folder.name, re.ASCII):
        raise BuildError(f"Rename {folder}: an op's name has only letters, digits and underscores.")
    twins = [root / folder.name for root in layout.roots(layout.ops_folder_of(folder))]
    if all((twin / "BUILD.toml").is_file() for twin in twins):
        raise BuildError(f"Rename {twins[1]}: a pattern cannot have the name of an op's package.")
    build, targets = _read(folder), {}
    for kind, rule in _rules(build).items():
        deps = tuple(sorted(set(_follow(folder, rule, seen={(folder, kind)}))))
        target = Target(folder, kind, rule.size, tuple(rule.tags), deps, tuple(build.ops or ()))
        if not (build.ops or target.source.is_file()):
            raise BuildError(
                f"{target.source} is missing, but BUILD.toml declares [{kind}]. "
                'Add the file, or list the TensorFlow ops in BUILD.toml, as in ops = ["Tanh"].'
            )
        targets[kind] = target
    return targets


def intact_test_target(folder: Path) -> Target | None:
    """None for a broken package, which is reported when it is selected."""
    try:
        return load_targets(folder)["test"]
    except BuildError:
        return None


def names_in(root: Path) -> Iterator[str]:
    """A folder that lacks its BUILD.toml still counts, so that it is reported and not ignored."""
    for name in next(os.walk(root), ("", [], []))[1]:
        markers = (f"{root}/{name}/{file}" for file in ("BUILD.toml", "cases.py"))
        if not name.startswith(".") and any(map(os.path.lexists, markers)):
            yield name


def _read(folder: Path) -> _BuildFile:
    path = folder / "BUILD.toml"
    build = read_toml(path, _BuildFile, any_case={"size"})
    if not (build.ops or build.test):
        raise BuildError(f'{path}: list the TensorFlow ops that it covers, as in ops = ["Tanh"].')
    return build


def _rules(build: _BuildFile) -> dict[Kind, _Rule]:
    """A file that lists no ops has only the targets that it spells out."""
    default = _Rule() if build.ops else None
    return {
        kind: _Rule(rule.size, [*dict.fromkeys(build.tags + rule.tags)], build.deps + rule.deps)
        for kind in KINDS
        if (rule := getattr(build, kind) or default)
    }


def _follow(folder: Path, rule: _Rule, seen: set[tuple[Path, str]]) -> Iterator[Path]:
    root = folder.parents[1]
    for dep in rule.deps:
        place, _, kind = dep.partition(":")
        path = root / place.strip("/") if place else folder
        if not dep.startswith(("//", ":")) or ".." in place.split("/") or path == root:
            raise _unknown_dep(folder, dep)
        if kind:
            rules = _rules(_read(path)) if (path / "BUILD.toml").is_file() else {}
            other = next((found for name, found in rules.items() if name == kind), None)
            if other is None:
                raise _unknown_dep(folder, dep)
            if (path, kind) not in seen:
                seen.add((path, kind))
                yield path
                yield from _follow(path, other, seen)
        elif path.relative_to(root).parts[0] != "common":  # every target depends on the harness
            if not path.exists():
                raise _unknown_dep(folder, dep)
            yield path
        elif not (INSTALL_ROOT / path.relative_to(root)).exists():
            raise _unknown_dep(folder, dep)


def _unknown_dep(folder: Path, dep: str) -> BuildError:
    labels = [f"{layout.label(folder.with_name(op))}:test" for op in names_in(folder.parent)]
    return BuildError(
        f"{folder / 'BUILD.toml'}: unknown dep {dep!r}. A dep is a target's label, or a file or "
        f"folder such as //data/words.txt. {suggest(dep, ['//common', *labels])}"
    )

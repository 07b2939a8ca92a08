"""The ops folder, and the targets that each BUILD.toml declares."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import msgspec

from common.core.errors import BuildError, suggest
from common.core.files import SCHEMA, read_toml

Kind = Literal["test", "bench"]
KINDS: tuple[Kind, ...] = ("test", "bench")

INSTALL_ROOT = Path(__file__).parents[2]
HARNESS = (INSTALL_ROOT / "layercheck.py", INSTALL_ROOT / "common")
TIMEOUTS = {"small": 30, "medium": 60, "large": 300, "enormous": 900}  # seconds for one case


class _Rule(msgspec.Struct, forbid_unknown_fields=True):
    size: Literal["small", "medium", "large", "enormous"] = "medium"
    tags: list[str] = []
    deps: list[str] = []


class _Build(msgspec.Struct, forbid_unknown_fields=True):
    test: _Rule
    bench: _Rule | None = None
    schema: int = SCHEMA


@dataclass(frozen=True)
class Target:
    folder: Path
    kind: Kind
    size: str
    tags: tuple[str, ...]
    deps: tuple[Path, ...]  # files and folders, with those of other targets followed through

    @property
    def op(self) -> str:
        return self.folder.name

    @property
    def label(self) -> str:
        return f"//ops/{self.op}:{self.kind}"

    @property
    def source(self) -> Path:
        return self.folder / f"{self.kind}_{self.op}.py"

    @property
    def timeout(self) -> int:
        return TIMEOUTS[self.size]

    def reads(self, path: Path) -> bool:
        """Whether a change to this file or folder, which need not exist, can change a verdict."""
        named = (file for root in (self.folder, *self.deps) for file in source_files(root))
        if path in self.deps or any(file.is_symlink() and file.resolve() == path for file in named):
            return True
        if any(path.is_relative_to(dep) or dep.is_relative_to(path) for dep in self.deps):
            return not _is_litter(path.name)
        roots = (self.folder, *HARNESS)
        inside = any(path.is_relative_to(root) or root.is_relative_to(path) for root in roots)
        return inside and not _is_litter(path.name) and path.suffix != ".md"


def find_ops_folder() -> Path:
    """The nearest ops/ at or above the current folder, or else the installed one."""
    for folder in (Path.cwd(), *Path.cwd().parents):
        if op_names(folder / "ops"):
            return folder / "ops"
    return INSTALL_ROOT / "ops"


def op_names(ops_folder: Path) -> list[str]:
    """A folder that lacks its BUILD.toml still counts, so that it is reported and not ignored."""
    markers = (*ops_folder.glob("*/BUILD.toml"), *ops_folder.glob("*/cases.py"))
    return sorted({path.parent.name for path in markers if not path.parent.name.startswith(".")})


def load_targets(folder: Path) -> dict[Kind, Target]:
    if not re.fullmatch(r"[A-Za-z]\w*", folder.name, re.ASCII):
        raise BuildError(f"Rename {folder}: an op's name has only letters, digits and underscores.")
    targets = {}
    for kind, rule in _rules(folder).items():
        deps = _follow(folder, rule, seen={(folder, kind)})
        target = Target(folder, kind, rule.size, tuple(rule.tags), tuple(sorted(set(deps))))
        if not target.source.is_file():
            raise BuildError(f"{target.source} is missing, but BUILD.toml declares [{kind}].")
        targets[kind] = target
    return targets


def source_files(root: Path, *, docs: bool = False) -> Iterator[Path]:
    if root.is_file():
        yield root
    for parent, folders, files in os.walk(root, followlinks=True):
        folders[:] = sorted(name for name in folders if not _is_litter(name))
        for name in sorted(files):
            if not _is_litter(name) and (docs or not name.endswith(".md")):
                yield Path(parent, name)


def _is_litter(name: str) -> bool:
    return name == "__pycache__" or name.startswith(".") or name.endswith((".pyc", "~"))


def _rules(folder: Path) -> dict[Kind, _Rule]:
    build = read_toml(folder / "BUILD.toml", _Build, any_case={"size"})
    return {kind: rule for kind in KINDS if (rule := getattr(build, kind))}


def _follow(folder: Path, rule: _Rule, seen: set[tuple[Path, str]]) -> Iterator[Path]:
    root = folder.parents[1]
    for dep in rule.deps:
        place, _, kind = dep.partition(":")
        path = root / place.strip("/") if place else folder
        if not dep.startswith(("//", ":")) or ".." in place.split("/") or path == root:
            raise _unknown_dep(folder, dep)
        if kind:
            rules = _rules(path) if (path / "BUILD.toml").is_file() else {}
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
    labels = [f"//ops/{op}:test" for op in op_names(folder.parent)]
    return BuildError(
        f"{folder / 'BUILD.toml'}: unknown dep {dep!r}. A dep is a target's label, or a file or "
        f"folder such as //data/words.txt. {suggest(dep, ['//common', *labels])}"
    )

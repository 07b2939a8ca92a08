"""From the patterns on a command line to targets."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from common.core import layout
from common.core.errors import BuildError, UsageError, suggest
from common.targets.workspace import (
    KINDS,
    Kind,
    Target,
    covered_ops,
    load_targets,
    named_builtins,
    names_in,
    op_names,
    packages_of_builtins,
)

LISTING = "`layercheck query --long` lists the targets."


@dataclass
class Selection:
    targets: list[Target] = field(default_factory=list)
    broken: dict[str, str] = field(default_factory=dict)  # op → why its BUILD.toml is refused


def is_test_path(pattern: str, ops_folder: Path) -> bool:
    """Whether a pattern means upstream-style test files, and not targets."""
    if pattern.startswith(("-", "//", ":")) or pattern.rstrip("/").endswith("..."):
        return False
    path = Path(os.path.expanduser(pattern.partition("::")[0]))
    if _place_of(path.resolve(), ops_folder) is not None:
        return False
    first = path.parts[0].partition(":")[0] if path.parts else ""
    if path.exists():
        return not (len(path.parts) == 1 and _named(first.lower(), ops_folder))
    return first.lower() not in layout.ROOTS and (len(path.parts) > 1 or path.suffix == ".py")


def select(
    ops_folder: Path, patterns: Sequence[str], kinds: Sequence[Kind], tags: str = "",
    with_shipped: bool = False,
) -> Selection:  # fmt: skip
    """Patterns apply in order, as in Bazel. With none, or only exclusions, it starts from all."""
    if all(pattern.startswith("-") for pattern in patterns):
        patterns = ["//...", *patterns]
    # For each target: whether a wildcard chose it, and whether the pattern named its kind.
    named: dict[tuple[str, Kind], tuple[bool, bool]] = {}
    for pattern in patterns:
        ops, kind, wildcard = _resolve(pattern.removeprefix("-"), ops_folder, with_shipped)
        if kind and kind not in kinds and not pattern.startswith("-"):
            raise UsageError(f"{pattern} is a {kind} target. Run it with `layercheck {kind}`.")
        for key in [(op, each) for op in ops for each in kinds if kind in (None, each)]:
            if pattern.startswith("-"):
                named.pop(key, None)
            elif not (wildcard and key in named):
                named[key] = (wildcard, kind is not None)

    selection = Selection()
    for (op, each), (wildcard, explicit) in sorted(named.items()):
        folder = layout.package_folder(ops_folder, op)
        try:
            target = load_targets(folder).get(each)
        except BuildError as error:
            selection.broken[op] = str(error)
            continue
        if target is None and explicit and not wildcard:
            path = f"{layout.label(folder)[2:]}/BUILD.toml"
            raise UsageError(f"{path} declares no {each} target. Add [{each}] to it.")
        if target and _has_tags(target, tags) and not (wildcard and "manual" in target.tags):
            selection.targets.append(target)
    return selection


def _resolve(
    pattern: str, ops_folder: Path, with_shipped: bool
) -> tuple[list[str], Kind | None, bool]:
    """Among a user's packages, and then among the shipped ones if it names none of those."""
    found, errors = [], []
    for home in layout.with_shipped(ops_folder)[::-1]:
        try:
            found.append(_parse(pattern, home))
        except UsageError as error:
            errors.append(error)
        if found and not with_shipped:
            break
    if not found:
        raise errors[0]
    return sorted({op for ops, _, _ in found for op in ops}), *found[0][1:]


def _parse(pattern: str, ops_folder: Path) -> tuple[list[str], Kind | None, bool]:
    """The ops that a pattern names, the kind if it names one, and whether it is a wildcard."""
    place, _, name = pattern.strip().partition(":")
    if not place.startswith("//") and (path := Path(place).resolve()).exists():
        found = _place_of(path, ops_folder)
        place = place if found is None else found
    parts = [part for part in place.lower().split("/") if part not in ("", ".")]
    root = dict(zip(layout.ROOTS, layout.roots(ops_folder), strict=True)).get("".join(parts[:1]))
    parts = parts[1:] if root else parts
    recursive = parts[-1:] == ["..."]
    parts = parts[:-1] if recursive else parts

    matching = _named("/".join(parts), ops_folder) if parts else op_names(ops_folder)
    if root:
        matching = sorted(set(matching) & set(names_in(root)))
    kind = next((kind for kind in KINDS if kind == name.lower()), None)
    if not matching or not (kind or name.lower() in ("", "all", "*", *matching)):
        names = [*op_names(ops_folder), *covered_ops(ops_folder), *named_builtins(ops_folder)]
        if pattern.startswith("//") or ":" in pattern:
            homes = [layout.label(layout.package_folder(ops_folder, op)) for op in names]
            labels = [home + end for home in homes for end in ("", ":test", ":bench")]
            hint = suggest(pattern, ["//ops/...", "//patterns/...", *labels], LISTING)
            raise UsageError(f"No such target: {pattern}. {hint}")
        hint = suggest("/".join(parts), names, LISTING)
        raise UsageError(f"No such op or path: {pattern}. {hint}")
    return matching, kind, recursive or not parts or name.lower() in ("all", "*")


def _place_of(path: Path, ops_folder: Path) -> str | None:
    """A path as a label would write it, if it is the workspace or lies among its packages."""
    for top, root in zip(layout.ROOTS, layout.roots(ops_folder), strict=True):
        if path.is_relative_to(root.resolve()):
            return "/".join([top, *path.relative_to(root.resolve()).parts[:1]])
    return "" if path == ops_folder.parent else None


def _named(name: str, ops_folder: Path) -> list[str]:
    """The package of this name, or else those that cover the op or builtin of this name."""
    names, plain = op_names(ops_folder), _plain(name)
    if name in names:
        return [name]
    if alike := [op for op in names if _plain(op) == plain]:
        return alike
    builtin = name.upper().replace("-", "_")
    return [
        package
        for op, packages in covered_ops(ops_folder).items()
        if _plain(op) == plain
        for package in packages
    ] or packages_of_builtins(ops_folder, [builtin])[builtin]


def _plain(name: str) -> str:
    """ReverseSequence, reverse-sequence and reverse_sequence are one op."""
    return re.sub(r"[-_]", "", name.lower())


def _has_tags(target: Target, tags: str) -> bool:
    """Any of the plain tags, and none of those with a minus."""
    listed = {tag.strip().lower() for tag in tags.split(",")} - {""}
    unwanted = {tag[1:] for tag in listed if tag.startswith("-")}
    wanted = {tag for tag in listed if not tag.startswith("-")}
    own = {tag.lower() for tag in target.tags}
    return not own & unwanted and (not wanted or bool(own & wanted))

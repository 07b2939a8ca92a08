"""--changed-since and --rdeps: the targets that changed files, ours or OpenVINO's, can affect."""

import argparse
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from common.core import layout
from common.core.errors import UsageError
from common.core.frontend import Frontend
from common.core.text import counted
from common.reports.terminal import few_of, note
from common.targets import changes, openvino_source
from common.targets.cache import Cache
from common.targets.openvino_source import TABLE, OpenVinoSource, Reach, UnplacedError, checkout_of
from common.targets.workspace import Target, covered_ops, find_ops_folder

# Elsewhere, a new file is built only if a tracked one changes too. The rest are results and wheels.
_BUILT_UNTRACKED = ("src", "cmake", "thirdparty")

Before = Callable[[Path], str | None]  # a file's earlier text, where that is known


def since(args: argparse.Namespace, targets: list[Target], frontend: Frontend) -> list[Target]:
    checkout, home = checkout_of((args.checkout or Path.cwd()).resolve()), find_ops_folder().parent
    if args.checkout and not checkout:
        raise UsageError(f"{args.checkout} has no {TABLE}. Give --checkout OpenVINO's repository.")
    if not checkout and layout.FROM_WHEEL and home == layout.INSTALL_ROOT:
        raise UsageError(
            "--changed-since needs OpenVINO's source. Run it there, or add --checkout."
        )
    diff = changes.Difference.since(args.changed_since, checkout or home)
    files = [*diff.tracked, *diff.untracked]
    chosen = {target for target in targets if changes.affects(files, target)}
    if (expect := getattr(args, "expect", None)) and expect.resolve() in files:
        chosen |= _with_other_expectations(expect.resolve(), diff.before, targets)
    if checkout:
        built = [checkout / top for top in _BUILT_UNTRACKED]
        theirs = diff.tracked + [f for f in diff.untracked if any(map(f.is_relative_to, built))]
        theirs = [file for file in theirs if not (expect and file == expect.resolve())]
        chosen |= _in_openvino(args, checkout, theirs, diff.before, targets, frontend)
    return [target for target in targets if target in chosen]


def depending_on(
    args: argparse.Namespace, paths: Sequence[Path], targets: list[Target], frontend: Frontend
) -> list[Target]:
    chosen = {target for target in targets if changes.affects(paths, target)}
    for checkout in filter(None, set(map(checkout_of, paths))):
        files = [file for path in paths for file in (path, *path.rglob("*")) if file.is_file()]
        chosen |= _in_openvino(args, checkout, files, lambda _: None, targets, frontend)
    return [target for target in targets if target in chosen]


def _in_openvino(
    args: argparse.Namespace, checkout: Path, files: Sequence[Path], before: Before,
    targets: list[Target], frontend: Frontend,
) -> set[Target]:  # fmt: skip
    source, reach, own = OpenVinoSource(checkout), Reach(), layout.roots(find_ops_folder())
    names = [
        file.relative_to(checkout).as_posix()
        for file in files
        if file.is_relative_to(checkout) and not any(map(file.is_relative_to, own))
    ]
    names = [name for name in names if not openvino_source.is_inert(name)]
    for name in names:
        try:
            if not frontend.follows_op_table:
                raise UnplacedError
            found = source.reach(name, before(checkout / name))
        except UnplacedError:
            note(f"{name} may bear on any op, so all are selected.")
            return set(targets)
        reach = Reach(reach.ops | found.ops, reach.passes | found.passes)
    if not reach.ops:
        return set()
    note(f"The change reaches {counted(len(reach.ops), 'op')}: {few_of(sorted(reach.ops))}.")
    covered = {op for home in layout.with_shipped(own[0]) for op in covered_ops(home)}
    if uncovered := sorted(reach.ops - covered):
        note(f"warning: no package is for {few_of(uncovered)}.")
    return _reached(args, reach, names, targets)


def _reached(
    args: argparse.Namespace, reach: Reach, files: Sequence[str], targets: list[Target]
) -> set[Target]:
    from common.engines.references import graph_ops
    from common.known.entries import load_all

    hosts = {
        folder.name
        for entry in load_all(find_ops_folder())
        if entry.source in files or reach.passes.intersection(entry.passes)
        for folder in (entry.host, Path(entry.folder))
    }
    # Every pattern goes with a pass: one fusion makes the nodes that the next one starts at.
    chosen = {
        target
        for target in targets
        if reach.ops.intersection(target.ops)
        or target.op in hosts
        or (reach.passes and layout.is_pattern(target.folder))
    }
    tier = "nightly" if getattr(args, "case", None) else getattr(args, "tier", None) or "precommit"
    rest = [target for target in targets if target not in chosen]
    note("Looking for them in the other packages' graphs. The first time, that takes a minute.")
    cache = Cache(getattr(args, "cache_dir", None))
    return chosen.union(graph_ops.holding(rest, reach.ops, tier, cache))


def _with_other_expectations(file: Path, before: Before, targets: list[Target]) -> set[Target]:
    from common.known.expectations import Expectations

    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as earlier:
        print(before(file) or '{"cells": {}}', file=earlier, flush=True)
        try:
            old, new = Expectations.load(Path(earlier.name)), Expectations.load(file)
        except UsageError:
            return set(targets)
    return {target for target in targets if old.of_package(target.op) != new.of_package(target.op)}

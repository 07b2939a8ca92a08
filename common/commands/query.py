"""`layercheck query`: targets, their cases, and what depends on a file. Loads neither engine."""

import argparse
from pathlib import Path

from common.commands import affected, options
from common.core.errors import BuildError, Exit, UsageError
from common.core.frontend import NEW
from common.reports import known_failures, op_answer, recorded, results, timings
from common.reports.defects import Defects
from common.reports.terminal import note, say
from common.targets.workspace import KINDS, Target, find_ops_folder


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_targets(parser)
    options.add_cell(parser)
    add = parser.add_argument
    add("--cases", action="store_true", help="list the ids of the test targets' cases")
    add("--tier", type=str.lower, choices=["precommit", "nightly"], help="with --cases")
    add("--rdeps", action="append", default=[], metavar="FILE", help="ours, or OpenVINO's source")
    add("--known-failures", action="store_true", help="those of an op; with none, all in Markdown")
    add("--coverage", action="store_true", help="ask OpenVINO which ops no package covers")
    add("--long", action="store_true", help="add size, timeout, tags and deps")
    options.add_out(parser)


def run(args: argparse.Namespace) -> Exit:
    if args.coverage:
        from common.commands import coverage  # only this query starts workers

        coverage.show(find_ops_folder(), options.cell(args))
        return Exit.PASSED
    targets, broken = options.healthy_targets(
        args, ["test"] if args.cases or args.known_failures else KINDS
    )
    files = [options.path(name).resolve() for name in args.rdeps]
    if absent := [file for file in files if not file.exists()]:
        raise UsageError(f"{absent[0]} does not exist. Give --rdeps a file or folder.")
    if files:
        targets = affected.depending_on(args, files, targets, NEW)
    if not targets and not broken:
        note("No target is affected.")
    if args.known_failures:
        intact = _known_failures(args, targets)
        return Exit.PASSED if intact and not broken else Exit.BUILD
    for target in targets:
        try:
            say(*_cases(target, args) if args.cases else [_line(target, args.long)])
        except BuildError as error:
            note(f"error: {error}")
            broken = True
    return Exit.BUILD if broken else Exit.PASSED


def _known_failures(args: argparse.Namespace, targets: list[Target]) -> bool:
    """Returns whether every file could be read."""
    errors: list[BuildError] = []
    entries = recorded.load(find_ops_folder(), errors.append)
    wanted = [pattern for pattern in args.patterns if not pattern.startswith("-")]
    if wanted and not any("..." in pattern for pattern in wanted):
        _answer(targets, entries, args.out, wanted)
    else:
        say(*known_failures.one_page(targets, entries).split("\n"))
    for error in errors:
        note(f"error: {error}")
    return not errors


def _answer(
    targets: list[Target], entries: list[recorded.Recorded], out: Path, typed: list[str]
) -> None:
    places = options.if_present(out)
    try:
        runs = results.read(results.find(places))
        timed = {target.op: timings.find(places, target.op) for target in targets}
    except UsageError as error:
        note(f"warning: the saved results are left out. {error}")
        runs, timed = [], {}
    defects = Defects(entries, runs)
    for number, target in enumerate(targets):
        if number:
            say()
        named = [op for op in target.ops if op in typed]  # as TensorFlow spells it
        only = named[0] if len(named) == 1 and target.op not in typed else None
        op_answer.show(target, only, runs, defects, timed.get(target.op, []), options.out_flag(out))


def _cases(target: Target, args: argparse.Namespace) -> list[str]:
    from common.targets.package import Package

    package, names_cell = (
        Package.load(target.folder),
        args.device or args.precision or args.frontend,
    )
    cases = package.cases_in(options.cell(args)) if names_cell else package.cases
    return [case.id for case in cases if args.tier != "precommit" or case.tier == args.tier]


def _line(target: Target, long: bool) -> str:
    if not long:
        return target.label
    deps = [f"//{dep.relative_to(target.folder.parents[1])}" for dep in target.deps]
    return (
        f"{target.label:34} size={target.size} timeout={target.timeout}s "
        f"tags={','.join(target.tags)} deps={','.join(['//common', *deps])}"
    )

"""`layercheck defects`: what OpenVINO gets wrong in this build and cell, the most harmful first."""

import argparse
import contextlib
import os
import sys
import typing
from collections.abc import Sequence

from common.commands import options
from common.commands.witness_run import WitnessRunner
from common.core import handover
from common.core.cell import Cell
from common.core.environment import UNKNOWN_ENVIRONMENT, Environment
from common.core.errors import BuildError, Exit, MachineError, UsageError, suggest
from common.core.text import counted
from common.core.verdict import Component
from common.engines.pipeline import Pipeline
from common.reports import defect_text, known_failures, recorded, saved_folders, witnessed
from common.reports.defects import Defect, Defects, by_cause
from common.reports.recorded import Recorded, symptom
from common.reports.short_script import FILE_NAME as SHORT_SCRIPT
from common.reports.terminal import note, say
from common.targets import labels
from common.targets.workspace import find_ops_folder

TOP = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--top", type=_top, default=TOP, metavar="N", help=f"or all (default: {TOP})")
    add("--component", type=str.lower, choices=typing.get_args(Component), help="the part at fault")
    add("--kind", type=str.lower, choices=["defect", "limitation"])
    add("--cured", type=str.lower, choices=["yes", "no"], help="whether `fix` has a repair for it")
    add("--everywhere", action="store_true", help="those of every cell and release")
    instead = parser.add_mutually_exclusive_group().add_argument
    instead("--script", metavar="NAME", help="print a script that shows this one")
    instead("--write-docs", type=options.path, metavar="DIR", help="make known-failures.md there")
    options.add_cell(parser)
    options.add_out(parser)


def run(args: argparse.Namespace) -> Exit:
    cell, errors = options.cell(args), list[BuildError]()
    entries = recorded.load(find_ops_folder(), errors.append)
    for error in errors:
        note(f"error: {error}")
    if args.script is not None:
        _print_script(_named(args.script, entries), cell, args)
    elif args.write_docs is None:
        _list(entries, cell, args)
    elif not errors:  # the pages would lose what could not be read
        errors = _write_docs(entries, args)
    return Exit.BUILD if errors else Exit.PASSED


def _list(entries: Sequence[Recorded], cell: Cell, args: argparse.Namespace) -> None:
    where = UNKNOWN_ENVIRONMENT if args.everywhere else _build_at_hand(cell)

    def wanted(each: Recorded) -> bool:
        return (
            (args.everywhere or each.is_live(cell, where))
            and args.component in (None, each.entry.component)
            and args.kind in (None, each.entry.kind)
            and args.cured in (None, "yes" if each.entry.repair else "no")
        )

    causes = by_cause(d for d in Defects(entries).ranked if d.recorded and wanted(d.recorded))
    for place, group in enumerate(causes[: args.top], 1):
        _show(place, group, cell)
    build = "the newest release" if where is UNKNOWN_ENVIRONMENT else f"OpenVINO {where.release}"
    scope = "any cell and release" if args.everywhere else f"{cell.name} on {build}"
    filters = {"--component": args.component, "--kind": args.kind, "--cured": args.cured}
    scope += "".join(f", {flag} {value}" for flag, value in filters.items() if value)
    shown = min(args.top, len(causes))
    more = " `--top all` lists the rest." * (shown < len(causes))
    say(f"{shown} of {counted(len(causes), 'cause')} in {scope}.{more}")


def _show(place: int, group: Sequence[Defect], cell: Cell) -> None:
    first, *others = group
    assert first.recorded is not None
    say(f"{place}. {first.key}: {symptom(first.checks)} ({first.cause.kind})")
    say(*defect_text.lines(first, ()))
    if others:
        say(*defect_text.wrapped(f"The same cause: {', '.join(each.key for each in others)}"))
    if first.recorded.asks:
        command = defect_text.script_command(first.recorded, cell, handover.command("defects"))
        say(f"  Script: {command}")
    say("")


def _build_at_hand(cell: Cell) -> Environment:
    try:
        with Pipeline() as pipeline:
            return pipeline.machine(cell).environment
    except MachineError as error:
        note(f"warning: {cell.name} cannot run here, so the list goes by the entries. {error}")
        return UNKNOWN_ENVIRONMENT


def _named(typed: str, entries: Sequence[Recorded]) -> Recorded:
    """By its key, or by its name alone if no other entry has that."""
    name = typed.strip().strip("/").lower()
    found = [each for each in entries if each.entry.key.lower() == name]
    found = found or [each for each in entries if each.entry.name.lower() == name]
    if len(found) == 1:
        return found[0]
    if found:
        keys = ", ".join(each.entry.key for each in found)
        raise UsageError(f"Several entries are named {name}. Choose from: {keys}.")
    hint = suggest(name, [each.entry.key for each in entries], "`defects --top all` lists them.")
    raise UsageError(f"No known failure is named {typed!r}. {hint}")


def _print_script(wanted: Recorded, cell: Cell, args: argparse.Namespace) -> None:
    """Only the script goes to the standard output, so that it can be saved or piped."""
    cell = wanted.cell_for(cell)
    with contextlib.closing(WitnessRunner()) as runner:
        ran = runner.run(wanted, cell)
        files = ran.files()
    if not ran.findings:
        why = ran.not_run or f"It does not show on OpenVINO {ran.outcome.environment.release} here."
        note(f"warning: the defect was not seen, so the script checks every output. {why}")
    if SHORT_SCRIPT in files:
        sys.stdout.buffer.write(files[SHORT_SCRIPT])
        return
    cell_folder = args.out / ran.outcome.cell.name
    folder = cell_folder / saved_folders.write(cell_folder, ran.case.id, files, under="defects")
    note(f"This witness cannot be written out, so the script replays {os.path.relpath(folder)}.")
    replay = [str(options.path(sys.argv[0])), "replay", str(folder)]
    say("import subprocess, sys", f"sys.exit(subprocess.call({replay!r}))")


def _write_docs(entries: Sequence[Recorded], args: argparse.Namespace) -> list[BuildError]:
    """Returns the errors of the witnesses that cannot be built."""
    ops_folder, errors, asked = find_ops_folder(), [], 0
    answers = {each.entry.key: each.witnessed for each in entries if each.witnessed}
    with contextlib.closing(WitnessRunner()) as runner:
        for each in (each for each in entries if each.asks):
            cell = each.cell_for(Cell())
            if each.witnessed and (each.witnessed.ran_in or runner.obstacle(cell)):
                continue
            try:
                answers[each.entry.key] = runner.run(each, cell).witnessed()
                asked += 1
            except BuildError as error:
                note(f"error: {error}")
                errors.append(error)
    witnessed.save(ops_folder, answers)
    targets = labels.select(ops_folder, [], ["test"]).targets
    pages = known_failures.pages(targets, recorded.load(ops_folder, print))
    known_failures.write(args.write_docs, pages)
    say(
        f"Added {counted(asked, 'answer')} to {witnessed.FILE_NAME}, and wrote "
        f"{counted(len(pages), 'page')} in {os.path.relpath(args.write_docs)}."
    )
    return errors


def _top(text: str) -> int:
    if text.strip().lower() == "all":
        return sys.maxsize
    if not (text.strip().isdecimal() and len(text) < 10 and int(text)):
        raise argparse.ArgumentTypeError(f"{text} is not a whole number above 0, or all")
    return int(text)

"""`layercheck accept`: writes what the last run did into a team's file of expectations."""

import argparse
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from common.commands import options
from common.commands.running import obsolete
from common.core.cell import ALL_CELLS
from common.core.errors import Exit, UsageError
from common.core.layout import package_folder
from common.core.results import Results
from common.core.text import counted
from common.core.verdict import ONCE_REPAIRED, Verdict
from common.known.expectations import Expectations, Expected
from common.reports import out_folder, results
from common.reports.origins import Present
from common.reports.terminal import note, say
from common.targets.workspace import find_ops_folder

CELLS = {cell.name: cell for cell in ALL_CELLS}
MAX_LISTED = 40


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_result_folders(parser)
    add = parser.add_argument
    add("--expect", type=options.path, required=True, metavar="FILE", help="made if it is missing")
    add("--these-kernels", action="store_true", help="leave other processors' answers as they are")


def run(args: argparse.Namespace) -> Exit:
    is_new = not os.path.lexists(args.expect)
    before = Expectations({}) if is_new else Expectations.load(args.expect)
    file, refused = before.only(lambda _: True), 0
    for stored in _latest(args.folders or options.if_present(options.path("out"))):
        last = stored.last_run
        _require_acceptable(last)
        verdicts = [case for case in last.cases if _speaks_of_openvino(case)]
        changes = file.accept(verdicts, CELLS[last.cell], last.environment, args.these_kernels)
        gone = _gone(file, last)
        file = file.only(lambda case: case not in gone)  # noqa: B023 (called at once)
        say(f"{last.cell}: the last run checked {counted(len(verdicts), 'case')}.")
        lines = [f"  {case}: {_in_words(line)}" for case, line in changes]
        lines += [f"  {case}: no longer exists" for case in sorted(gone)]
        for line in lines[:MAX_LISTED]:
            say(line)
        if len(lines) > MAX_LISTED:
            say(f"  ... and {len(lines) - MAX_LISTED} more")
        refused += _tell_of_red_cases_left(stored)
    changed, shown = file.changed_cases(before), os.path.relpath(args.expect)
    if changed or is_new:
        file.save(args.expect)
    if changed:
        say(f"Wrote {counted(len(changed), 'case')} to {shown}. Read the diff, and commit it.")
    else:
        say(f"Made {shown}, which needs no line yet." if is_new else f"{shown} needs no change.")
    return Exit.BUILD if refused else Exit.PASSED


def _latest(places: Sequence[Path]) -> Iterator[Results]:
    """The oldest first. A cell that last ran on an earlier build is passed over."""
    files, present = options.result_files(places), Present()
    current = [file for file in files if not out_folder.is_aside(file)] or files
    runs = [present.marked(results.load(file), file) for file in current]
    runs = sorted((run for run in runs if run.cell in CELLS), key=lambda run: run.origin.made)
    newest = {CELLS[run.cell].frontend.package: run.environment for run in runs}
    for run in runs:
        own, wanted = run.environment, newest[CELLS[run.cell].frontend.package]
        if (own.openvino, own.build) == (wanted.openvino, wanted.build):
            yield run
        else:
            note(f"warning: {run.cell} last ran on an earlier build, and is left as it is.")


def _require_acceptable(run: Results) -> None:
    fix = "Run it again, or name another cell's folder. Nothing was written."
    if run.seed:
        raise UsageError(f"The last run of {run.cell} had --seed {run.seed}, and not 0. {fix}")
    if any(case.stale for case in run.cases):
        raise UsageError(f"Cases or layercheck changed since the last run of {run.cell}. {fix}")


def _speaks_of_openvino(case: Verdict) -> bool:
    ours = (f.stage == "build" or f.message.startswith(ONCE_REPAIRED) for f in case.findings)
    return case.checked and not any(ours)


def _gone(file: Expectations, run: Results) -> set[str]:
    """The listed cases that this run's ops no longer have."""
    unseen = {case for cases in file.cells.values() for case in cases} - {c.id for c in run.cases}
    gone = set()
    for op in run.origin.ops:
        if own := {case for case in unseen if case.startswith(f"{op}-")}:
            gone |= own - (obsolete.case_ids(package_folder(find_ops_folder(), op)) or own)
    return gone


def _tell_of_red_cases_left(stored: Results) -> int:
    """Returns how many of them the last run had."""
    red = [case for case in stored.cases if not case.green]
    if earlier := sum(case.run != stored.id for case in red):
        note(f"warning: left out {counted(earlier, 'red case')} of earlier runs. Run them first.")
    refused = [case for case in red if case.run == stored.id and not _speaks_of_openvino(case)]
    if refused:
        note(
            f"error: {counted(len(refused), 'red case')} cannot be accepted, such as "
            f"{refused[0].id}. Mend what cannot be built, and run the tests with --expect."
        )
    return len(refused)


def _in_words(line: Expected | None) -> str:
    if line is None:
        return "is as the known failures say"
    return f"fails: {line.said}" if line.fails else "passes"

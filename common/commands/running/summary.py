"""What is printed when a run ends."""

import os
import shlex
from collections import defaultdict
from pathlib import Path

from common.commands import options
from common.commands.running.record import RunRecord
from common.core import handover
from common.core.results import Results
from common.core.text import counted
from common.reports import results, terminal

MAX_SHOWN = 40  # failures printed in full

MAX_WARNINGS = 12


def show(run: Results, record: RunRecord) -> None:
    folder = Path(os.path.relpath(record.folder))
    for case in run.cases:
        if case.status == "known" and case.id in record.args.case:
            from common.reports import op_answer  # which needs NumPy, as a cached run does not

            terminal.say("", *op_answer.explain(case, run))
    _show_failures(run, folder)
    if handover.RUN_FOLDER not in os.environ:  # one table follows for all the cells
        for table in terminal.matrices([run]):
            terminal.show_table(table)
        terminal.say()
    warned = defaultdict(list)
    for case in run.cases:
        for warning in case.warnings:
            warned[warning].append(case.id)
    lines = [f"warning: {terminal.few_of(ids)}: {warning}" for warning, ids in warned.items()]
    if len(lines) > MAX_WARNINGS:
        lines[MAX_WARNINGS:] = [f"... and {len(lines) - MAX_WARNINGS} more, in results.json"]
    lines += [*terminal.unchecked_lines(run), *_against_expectations(run, record)]
    if hidden := record.choice.hidden:
        own = os.path.relpath(record.choice.ops_folder)
        lines.append(f"Only {own}/ ran. --with-shipped adds layercheck's {hidden} packages.")
    if record.kept:
        lines.append(f"{run.cell}: kept from earlier runs: {terminal.tally(record.kept)}.")
    marks = terminal.caveats(run)
    if unchecked := terminal.unchecked_ops(run):
        marks.append(f"{counted(len(unchecked), 'op')} unchecked")
    terminal.say(
        *lines,
        f"{run.cell}{''.join(f' ({mark})' for mark in marks)}: "
        f"{terminal.tally(run.cases) or 'no cases'} in {run.seconds:.1f} s "
        f"on OpenVINO {run.environment.release}. Results: {folder}",
    )


def _show_failures(run: Results, folder: Path) -> None:
    groups = terminal.by_error(case for case in run.cases if not case.green)
    for case, *others in groups[:MAX_SHOWN]:
        terminal.say("", *terminal.failure_lines(case, run.cell))
        if case.folder:
            terminal.say(f"  saved: {folder / case.folder}")
        if others:
            names = terminal.few_of([other.id for other in others])
            terminal.say(f"  {1 + len(others)} cases have this error. The others: {names}")
    if unshown := sum(map(len, groups[MAX_SHOWN:])):
        terminal.say(f"\n... and {unshown} more in {folder / results.FILE_NAME}")


def _against_expectations(run: Results, record: RunRecord) -> list[str]:
    args, better = record.args, [case for case in run.cases if case.better]
    worse = any(case.checked and not case.green for case in run.cases)
    if not (args.expect and (better or worse)):
        return []
    lines = [
        f"better: {case.id} {'fails in fewer ways' if case.findings else 'passes'}"
        + f", and no longer shows {', '.join(case.mended)}" * bool(case.mended)
        for case in better[:MAX_SHOWN]
    ]
    if len(better) > MAX_SHOWN:
        lines.append(f"better: {len(better) - MAX_SHOWN} more")
    folder = options.out_flag(args.out)[1:]
    words = [*handover.command("accept"), *folder, "--expect", options.typed_path(args.expect)]
    why = "If all of this is meant" if worse else "To keep these gains from being lost again"
    return [*lines, f"{why}, run: {shlex.join(words)}"]

"""What is printed when a run ends."""

import os
from collections.abc import Sequence
from pathlib import Path

from common.core.handover import RUN_FOLDER
from common.core.results import Results
from common.core.verdict import Verdict
from common.reports import results, terminal

MAX_SHOWN = 40  # failures printed in full


def show(run: Results, folder: Path, kept: Sequence[Verdict], named: Sequence[str] = ()) -> None:
    """`kept` are the folder's verdicts from other runs. `named` are the ids that were asked for,
    whose known failures are explained too."""
    folder = Path(os.path.relpath(folder))
    for case in run.cases:
        if case.status == "known" and case.id in named:
            from common.reports import op_answer  # which needs NumPy, as a cached run does not

            terminal.say("", *op_answer.explain(case, run))
    red = [case for case in run.cases if not case.green]
    for case in red[:MAX_SHOWN]:
        terminal.say("", *terminal.failure_lines(case, run.cell))
        if case.folder:
            terminal.say(f"  saved: {folder / case.folder}")
    if len(red) > MAX_SHOWN:
        terminal.say(f"\n... and {len(red) - MAX_SHOWN} more in {folder / results.FILE_NAME}")
    if RUN_FOLDER not in os.environ:  # Nox prints one table for all its cells
        terminal.show_table(terminal.matrix([run]))
        terminal.say()
    for case in run.cases:
        for warning in case.warnings:
            terminal.say(f"warning: {case.id}: {warning}")
    for reason in sorted({case.message for case in run.cases if case.status == "skipped"}):
        terminal.say(f"skipped: {reason}")
    if kept:
        terminal.say(f"{run.cell}: kept from earlier runs: {terminal.tally(kept)}.")
    marks = "".join(f" ({mark})" for mark in terminal.caveats(run))
    terminal.say(
        f"{run.cell}{marks}: {terminal.tally(run.cases) or 'no cases'} in {run.seconds:.1f} s "
        f"on OpenVINO {run.environment.openvino.partition('-')[0]}. Results: {folder}"
    )

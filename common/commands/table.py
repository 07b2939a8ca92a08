"""`layercheck table`: the op × cell table of saved results."""

import argparse

from common.commands import model_checks, options
from common.core.errors import Exit
from common.reports import results, terminal


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_result_folders(parser)


def run(args: argparse.Namespace) -> Exit:
    folders = args.folders or options.if_present(options.path("out"))
    models = model_checks.find(folders)
    runs = results.read(results.find(folders) if models else options.result_files(folders))
    for table in terminal.matrices(runs) if runs else ():
        terminal.show_table(table)
    made = sorted(date for run in runs for date in terminal.dates(run))
    oldest = f" The oldest run was made {made[0]}." if made else ""
    terminal.say(
        *terminal.model_lines(models), f"\nlayercheck: {terminal.state(runs, models)}.{oldest}"
    )
    return Exit.PASSED

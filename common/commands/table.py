"""`layercheck table`: the op × cell table of saved results."""

import argparse

from common.commands import model_checks, options
from common.core.errors import Exit
from common.reports import results, terminal


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_result_folders(parser)


def run(args: argparse.Namespace) -> Exit:
    places = args.folders or [folder for folder in [options.path("out")] if folder.exists()]
    models = model_checks.find(places)
    runs = results.read(results.find(places) if models else options.result_files(args.folders))
    if runs:
        terminal.show_table(terminal.matrix(runs))
    for line in terminal.model_lines(models):
        terminal.say(line)
    made = sorted(date for run in runs for date in terminal.dates(run))
    oldest = f" The oldest run was made {made[0]}." if made else ""
    terminal.say(f"\nlayercheck: {terminal.state(runs, models)}.{oldest}")
    return Exit.PASSED

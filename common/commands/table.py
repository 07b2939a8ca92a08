"""`layercheck table`: the op × cell table of saved results."""

import argparse

from common.commands import options
from common.core.errors import Exit
from common.reports import results, terminal


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_result_folders(parser)


def run(args: argparse.Namespace) -> Exit:
    runs = results.read(options.result_files(args.folders))
    terminal.show_table(terminal.matrix(runs))
    made = sorted(run.origin.made for run in runs if run.origin)
    oldest = f" The oldest run was made {made[0]}." if made else ""
    terminal.say(f"\nlayercheck: {terminal.state(runs)}.{oldest}")
    return Exit.PASSED

"""`layercheck table`: the op × cell table of saved results."""

import argparse

from common.commands import options
from common.core.errors import Exit
from common.reports import results, terminal


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_result_folders(parser)


def run(args: argparse.Namespace) -> Exit:
    terminal.show_table(terminal.matrix(results.read(options.result_files(args.folders))))
    return Exit.PASSED

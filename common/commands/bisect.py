"""The help of `layercheck bisect`. It installs builds, so sessions/bisect.py does its work."""

import argparse

from common.commands import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("subject", metavar="FOLDER_OR_CASE", help="a failure's folder, or a case's id")
    add("builds", nargs="+", metavar="BUILD", help="two releases, a folder of wheels, or all three")
    options.add_cell(parser)
    add("--every", action="store_true", help="try every build, to find a change that was undone")
    add("--seed", help="of the case's data")
    add("--timeout", metavar="SECONDS")

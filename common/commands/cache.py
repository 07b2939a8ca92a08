"""`layercheck cache`: where the cache is, how large, and a way to empty it."""

import argparse

from common.core.errors import Exit, MachineError
from common.reports.terminal import say
from common.targets.cache import Cache


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", nargs="?", choices=["info", "clean"], default="info")
    parser.add_argument("--cache-dir", metavar="DIR")


def run(args: argparse.Namespace) -> Exit:
    cache = Cache(args.cache_dir)
    size = cache.size() / 2**20
    if args.action == "info":
        say(f"{cache.folder}: {size:.1f} MB of {cache.limit >> 20} MB")
        return Exit.PASSED
    cache.clean()
    if cache.size():
        raise MachineError(f"Could not empty {cache.folder}. Check its permissions.")
    say(f"Removed {size:.1f} MB from {cache.folder}")
    return Exit.PASSED

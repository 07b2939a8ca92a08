"""`layercheck fix`: write an IR of this model that is right, or say what stands in the way."""

import argparse
import tempfile
import time
from pathlib import Path

from common.commands import model, options
from common.core.errors import Exit, UsageError
from common.fix import terminal
from common.fix.fix import Fixed, fix
from common.model import budget, kept, result
from common.model.order import Order
from common.reports import origins
from common.reports.terminal import Progress, note, say
from common.targets.workspace import find_ops_folder

MINUTES = 30


def add_arguments(parser: argparse.ArgumentParser) -> None:
    what = "the IR to write; its .bin goes beside it"
    parser.add_argument("--to", type=options.path, required=True, metavar="FILE.xml", help=what)
    model.add_arguments(parser, MINUTES)


def run(args: argparse.Namespace) -> Exit:
    if args.no_search:
        raise UsageError("fix has to search for what to repair. Drop --no-search.")
    folder, started = args.out / options.cell(args).name, time.monotonic()
    kept.require_usable(folder)
    with tempfile.TemporaryDirectory() as scratch:
        order = model.read_order(args, Path(scratch))
        try:
            with (
                model.engines_for(args) as engines,
                Progress(f"{folder.name}, tried", "both engines run the model") as progress,
                budget.within(args.search_minutes * 60),
            ):
                fixed = fix(engines, order, args.to, progress.advance)
        except budget.OutOfTime:
            note(
                f"CANNOT TELL: no right IR was found in {args.search_minutes:g} min, so nothing "
                "was written. --search-minutes gives it longer."
            )
            return result.EXIT_CODES["inconclusive"]
        _store(fixed, args.to, order, folder, time.monotonic() - started)
    say(*terminal.lines(fixed, args.to))
    return result.EXIT_CODES[fixed.result.status]


def _store(fixed: Fixed, to: Path, order: Order, folder: Path, seconds: float) -> None:
    """As a check of the IR that was written, or else of the model."""
    found, ir = fixed.result, to if fixed.result.status == "passed" else None
    files = kept.files_of(Path(order.source.path), ir, order.data)
    found.ir, found.seconds = ir and str(ir), round(seconds, 1)
    found.origin, found.hazards = origins.now(find_ops_folder(), {}, files), fixed.limits
    found.repairs = [f"{each.place}: {each.cause} {each.remedy}" for each in fixed.changes]
    kept.store(folder, found)

"""`layercheck fix`: write an IR of this model that is right, or say what stands in the way."""

import argparse
import time
from pathlib import Path

import msgspec

from common.commands import model, options
from common.core.errors import Exit, UsageError
from common.fix import terminal
from common.fix.fix import Fixed, fix
from common.model import budget, kept, result
from common.model.request import CheckRequest
from common.reports import origins
from common.reports.terminal import Progress, note, say
from common.targets.workspace import find_ops_folder

MINUTES = 30


def add_arguments(parser: argparse.ArgumentParser) -> None:
    what = "the IR to write; its .bin goes beside it"
    parser.add_argument("--to", type=options.path, required=True, metavar="FILE.xml", help=what)
    model.add_arguments(parser)
    parser.set_defaults(search_minutes=MINUTES)


def run(args: argparse.Namespace) -> Exit:
    if args.no_search:
        raise UsageError("fix has to search for what to repair. Drop --no-search.")
    folder, started = args.out / options.cell(args).name, time.monotonic()
    kept.require_usable(folder)
    request = model.read_request(args, folder)
    try:
        with (
            model.engines_for(args) as engines,
            Progress(f"{folder.name}, tried", "both engines run the model") as progress,
        ):
            fixed = fix(engines, request, args.to, args.search_minutes, progress.advance)
    except budget.OutOfTime:
        note(
            f"CANNOT TELL: no right IR was found in {args.search_minutes:g} min, so nothing was "
            "written. --search-minutes gives it longer."
        )
        return result.EXIT_CODES["inconclusive"]
    say(*terminal.lines(fixed, args.to))
    if not fixed.is_right:  # so its result is of an IR that is gone
        return result.EXIT_CODES[fixed.result.status]
    _store(fixed, args.to, request, folder, time.monotonic() - started)
    return Exit.PASSED


def _store(fixed: Fixed, to: Path, request: CheckRequest, folder: Path, seconds: float) -> None:
    """As a check of the IR that was written."""
    files = kept.files_of(Path(request.source.path), to, request.data)
    found = msgspec.structs.replace(
        fixed.result,
        ir=str(to),
        seconds=round(seconds, 1),
        origin=origins.now(find_ops_folder(), {}, files),
        hazards=fixed.uncured_hazards,
        notes=[*terminal.done(fixed), *fixed.result.notes],
    )
    kept.store(folder, found)

"""`layercheck fix`: write an IR of this model that is right, or say what stands in the way."""

import argparse
import importlib
import os
import tempfile
import time
from pathlib import Path
from typing import Any

import msgspec

from common.commands import model, options
from common.core.errors import Exit, LayercheckError, UsageError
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
    model.add_arguments(parser)
    parser.set_defaults(search_minutes=MINUTES)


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
    found.ir, found.seconds = str(ir) if ir else None, round(seconds, 1)
    found.origin, found.hazards = origins.now(find_ops_folder(), {}, files), fixed.limits
    kept.store(folder, msgspec.structs.replace(found, notes=[*terminal.done(fixed), *found.notes]))


class NotFixedError(LayercheckError):
    code = Exit.FAILED


def convert_model(path: str | os.PathLike[str], *flags: str) -> Any:
    """Raises a LayercheckError with what the command would print, unless the model is right."""
    import openvino as ov

    parser = argparse.ArgumentParser("layercheck.convert_model", exit_on_error=False)
    add_arguments(parser)
    with tempfile.TemporaryDirectory() as scratch:
        to = Path(scratch, "model.xml")
        try:
            args, unknown = parser.parse_known_args([*flags, f"--to={to}", "--", os.fspath(path)])
        except argparse.ArgumentError as error:
            raise UsageError(str(error)) from None
        if unknown:
            raise UsageError(
                f"convert_model takes the flags of `fix`, and not {' '.join(unknown)}."
            )
        with model.engines_for(args) as engines:
            order = model.read_order(args, Path(scratch))
            fixed = fix(engines, order, to, lambda _: None, timed=False)
        for culprit in fixed.result.culprits:
            culprit.folder = None  # it goes with the scratch folder
        if fixed.result.status != "passed":
            raise NotFixedError("\n".join(terminal.lines(fixed, to)[:-2]))
        if fixed.front_outputs is not None:
            raise NotFixedError(f"{path} must be cut in two. `layercheck fix` writes both pieces.")
        if fixed.needs_tokenizers:
            importlib.import_module("openvino_tokenizers")
        return ov.Core().read_model(to.read_bytes(), to.with_suffix(".bin").read_bytes())

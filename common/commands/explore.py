"""`layercheck explore`: search each op for disagreements, and save the smallest of each kind."""

import argparse
import random
import time
import traceback
from pathlib import Path

import hypothesis.configuration

from common.blame.packer import Packer
from common.commands import explore_graphs, options
from common.core import tflite_forms
from common.core.cell import Cell
from common.core.errors import BuildError, Exit, LayercheckError, UsageError
from common.core.loading import located
from common.engines.checker import Checker
from common.engines.pipeline import Pipeline
from common.explore import drawing, snippet
from common.explore.search import CaseSearch, Find
from common.known import entries
from common.reports import saved_folders
from common.reports.terminal import Progress, failure_lines, note, rediscovery, say
from common.targets import retired, undeclared
from common.targets.package import Package
from common.targets.workspace import Target
from common.testing.settings import Settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_targets(parser)
    options.add_cell(parser)
    options.add_out(parser)
    add = parser.add_argument
    add("--graphs", action="store_true", help="try random graphs of the ops, and not each alone")
    add(
        "--minutes", type=options.positive, default=2, help="for each op or all graphs (default: 2)"
    )
    add("--cases", type=options.positive, metavar="N", help="stop after N cases, not by the clock")
    add("--seed", type=int, help="repeats a run (default: a new one)")
    add("--ignore-known", action="store_true", help="set the known failures aside")
    add("--with-repairs", action="store_true", help="run an op's cases again, repaired")


def run(args: argparse.Namespace) -> Exit:
    cell = options.cell(args)
    if cell.frontend.reads_tflite and (args.graphs or args.with_repairs):
        flag = "--graphs" if args.graphs else "--with-repairs"
        raise UsageError(
            f"{flag} works on TensorFlow's graphs, so it cannot run in {cell.name}. "
            "Drop it to explore each op and pattern there, or use --frontend new."
        )
    targets, broken = options.healthy_targets(args, ["test"])
    seed = random.randrange(1_000_000) if args.seed is None else args.seed
    if args.graphs:
        code = explore_graphs.explore(targets, cell, seed, args)
        return Exit.BUILD if broken else code
    found = 0
    undeclared.refuse()
    with Pipeline() as pipeline:
        hypothesis.configuration.set_hypothesis_home_dir(pipeline.scratch / "hypothesis")
        packer = Packer(pipeline)
        for target in targets:
            try:
                found += _explore(packer, target, cell, seed, args)
            except BuildError as error:
                note(f"error: {error}")
                broken = True
            except (LayercheckError, OSError):  # these would stop the next op too
                raise
            except Exception as error:
                place = Path(traceback.extract_tb(error.__traceback__)[-1].filename)
                note(f"error: layercheck could not finish {target.op}: {located(error, place)}")
                broken = True
    return Exit.BUILD if broken else Exit.FAILED if found else Exit.PASSED


def _explore(
    packer: Packer, target: Target, cell: Cell, seed: int, args: argparse.Namespace
) -> int:
    retired.refuse_strategy(target.folder)
    package = Package.load(target.folder, drawing=True)
    if all(case.origin for case in package.cases_in(cell)):
        say(f"{target.op} has no case in {cell.name}, so there is nothing to draw.")
        return 0
    environment = packer.pipeline.machine(cell).environment
    own = [e for e in entries.load(target.folder) if e.host == target.folder]
    timeout = Settings(cells=(cell,)).seconds(cell, target.timeout)
    started, found, rediscovered = time.monotonic(), 0, set()
    say(f"Exploring {target.op} in {cell.name} with --seed {seed}")
    with Progress(target.op, "starting the engines") as progress:
        checker = Checker(packer.pipeline, target, package)
        search = CaseSearch(
            checker, cell, timeout, args.ignore_known, progress.advance, args.with_repairs
        )
        with drawing.guarded_cases(package, cell, timeout) as cases:
            for find in search.finds(cases, seed, args.minutes * 60, args.cases):
                found += 1
                rediscovered |= {cause.name for cause in find.recorded}
                with progress.paused():
                    _report(find, packer, cell, args)
    seconds = time.monotonic() - started
    say(
        f"\n{target.op}: {found} found in {search.tried} cases and {seconds:.0f} s, "
        f"{search.tried / seconds:.1f} cases a second."
    )
    if search.without_file:
        say(f"{search.without_file.total()} of them were skipped, most for this reason:")
        say(f"  {search.without_file.most_common(1)[0][0]}")
    if args.ignore_known:
        live = (entry for entry in own if entry.holds_in(cell, environment))
        wrong = {e.name for e in live if "compare" in e.stages or "crash" in e.checks}
        say(rediscovery(len(wrong), wrong - rediscovered, "wrong answers and crashes"))
    if search.invalid:
        raise BuildError(
            f"{target.folder / 'cases.py'} drew {len(search.invalid)} cases that TensorFlow did "
            f"not run. Narrow it. The first was {search.invalid[0]}"
        )
    return found


def _report(find: Find, packer: Packer, cell: Cell, args: argparse.Namespace) -> None:
    code = snippet.source(find.case)
    files = {**packer.pack(find.outcome, find.verdict), "case.txt": code.encode()}
    saved = saved_folders.write_find(args.out / cell.name, find.case.id, files)
    say("", *failure_lines(find.verdict, cell.name))
    if find.intermittent:
        say("  INTERMITTENT: it did not fail when run again")
    say(f"  saved: {saved}", f"  for the cases.py of {find.case.op}:")
    shown = code.splitlines() if len(code) < 2000 else [f"see {saved}/case.txt"]
    say(*(f"    {line}" for line in shown))
    if find.case.tflite in tflite_forms.QUANTISED:
        say(f'  as a witness, it needs tflite = "{find.case.tflite}"')
    if args.ignore_known and find.recorded:
        say(f"  recorded as: {', '.join(cause.name for cause in find.recorded)}")

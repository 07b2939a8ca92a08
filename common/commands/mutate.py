"""`layercheck mutate`: plant general faults in each op, and list those that precommit misses."""

import argparse
from collections import Counter

from common.commands import options
from common.core.errors import BuildError, Exit
from common.engines.checker import Checker
from common.engines.pipeline import Pipeline
from common.engines.references.store import References
from common.known.answers import Answers
from common.mutate import garbage
from common.mutate.trial import Trial
from common.reports.terminal import note, say
from common.targets import keys, undeclared
from common.targets.cache import Cache
from common.targets.package import Package
from common.testing.settings import Settings

QUIET = ("caught", "changes nothing", "makes no valid graph", "has no TFLite file")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_targets(parser)
    options.add_cell(parser)
    parser.add_argument("--all", action="store_true", help="list the faults that were caught too")
    parser.add_argument("--cache-dir", metavar="DIR")


def run(args: argparse.Namespace) -> Exit:
    cell, cache = options.cell(args), Cache(args.cache_dir)
    targets, broken = options.healthy_targets(args, ["test"])
    tensorflow, total = keys.tensorflow_side(cache), Counter[str]()
    overwritten = still_green = 0
    undeclared.refuse()
    with Pipeline() as pipeline:
        for target in targets:
            references = References(pipeline, cache, target, 0, tensorflow)
            timeout = Settings((cell,)).seconds(cell, target.timeout)
            try:
                package, answers = Package.load(target.folder), Answers.load(target.folder)
                checker = Checker(pipeline, target, package, answers)
                trial = Trial(checker, references, cell, timeout)
                fates = list(trial.fates())
            except BuildError as error:
                note(f"error: {error}")
                broken = True
                continue
            counts = Counter[str](fate for _, fate, _ in fates)
            total += counts
            overwritten += trial.overwritten
            still_green += trial.still_green
            say(f"{target.op}: {_tally(counts)}")
            for name, fate, why in fates:
                if args.all or fate not in QUIET:
                    say(f"  {name}: {fate}{f' ({why})' if why else ''}")
    if len(targets) > 1:
        say(f"\n{total.total()} faults in {len(targets)} ops: {_tally(total)}")
    if overwritten:
        say(f"With {garbage.NAME}, {still_green:,} of {overwritten:,} answers stay green.")
    return Exit.BUILD if broken else Exit.FAILED if total["SURVIVES"] else Exit.PASSED


def _tally(counts: Counter[str]) -> str:
    return ", ".join(f"{count} {fate}" for fate, count in counts.most_common()) or "no fault fits"

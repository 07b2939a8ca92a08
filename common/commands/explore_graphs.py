"""`layercheck explore --graphs`: search random graphs of several ops."""

import argparse
import contextlib
import math
import textwrap
import time
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import psutil

from common.blame.packer import Packer
from common.core import layout
from common.core.cell import Cell
from common.core.errors import BuildError, Exit, NothingSelectedError
from common.engines.pipeline import Pipeline
from common.engines.worker import StageFailedError, Worker, tensorflow_worker
from common.explore.graphs.protocol import FindObstacle, Member, Setting
from common.explore.graphs.search import CALLS, GraphFind, GraphSearch
from common.known.entries import load_under
from common.reports import saved_folders
from common.reports.terminal import Progress, failure_lines, note, rediscovery, say
from common.targets.workspace import TIMEOUTS, Target, find_ops_folder
from common.testing.settings import Settings

LONGEST_PRINTED = 6000  # characters of one file
MOST_LISTED = 40  # ops
FATES = {
    "passed": "passed",
    "known": "failed as is known",
    "repeated": "repeated a find",
    "cleared": "passed on a second look",
    "open": "differed where TensorFlow promises nothing",
    "unsteady": "failed only once",
    "invalid": "were invalid",
}


def explore(targets: Sequence[Target], cell: Cell, seed: int, args: argparse.Namespace) -> Exit:
    timeout = Settings(cells=(cell,)).seconds(cell, TIMEOUTS["medium"])
    with Pipeline() as pipeline, contextlib.ExitStack() as stack:
        tensorflow = tensorflow_worker(pipeline.scratch / "graphs.log", [CALLS])
        stack.callback(tensorflow.close)
        tensorflow.start()
        environment = pipeline.machine(cell).environment
        of_ops, of_patterns = (
            [entry for entry in load_under(root) if entry.holds_in(cell, environment)]
            for root in layout.roots(find_ops_folder())
        )
        passed_over, aside = (
            (of_ops, of_patterns) if args.ignore_known else (of_patterns + of_ops, [])
        )
        members, broken = _members(targets, tensorflow, timeout)
        say(f"Exploring graphs of {len(members)} ops in {cell.name} with --seed {seed}")
        started, cpu_before = time.monotonic(), _cpu_seconds()
        progress = stack.enter_context(Progress("graphs", "starting the engines"))
        setting, packer = Setting(members, cell), Packer(pipeline)
        search = GraphSearch(
            pipeline, tensorflow, setting, timeout, passed_over, aside, progress.advance
        )
        try:
            for find in search.finds(seed, args.minutes * 60, args.cases and math.ceil(args.cases)):
                with progress.paused():
                    _report(find, packer, cell, args)
        except StageFailedError as failure:
            raise BuildError(f"An op's package failed while a graph was grown: {failure}") from None
        finally:  # a long run that is cut short still has its figures
            with progress.paused():
                _summarise(search, time.monotonic() - started, _cpu_seconds() - cpu_before)
                if args.ignore_known:
                    wrong = [entry for entry in aside if "compare" in entry.stages]
                    missed = [entry.name for entry in wrong if entry not in search.rediscovered]
                    say(rediscovery(len(wrong), missed, "wrong answers of ops in company"))
    return Exit.BUILD if broken else Exit.FAILED if search.counts["found"] else Exit.PASSED


def _members(
    targets: Sequence[Target], tensorflow: Worker, timeout: float
) -> tuple[tuple[Member, ...], bool]:
    """The packages that can be part of a graph, and whether a broken one was reported."""
    by_obstacle, broken = defaultdict(list), False
    for target in (target for target in targets if not layout.is_pattern(target.folder)):
        member = Member(str(target.folder), target.ops, target.tags)
        try:
            obstacle = tensorflow.do(FindObstacle(member), "build", timeout)
            by_obstacle[obstacle].append(member)
        except StageFailedError as failure:
            note(f"error: {failure}")
            broken = True
    members = tuple(by_obstacle.pop("", ()))
    for obstacle, left_out in sorted(by_obstacle.items()):
        say(
            f"Left out for {obstacle}: {', '.join(Path(member.folder).name for member in left_out)}"
        )
    if not members:
        raise NothingSelectedError(
            "No selected op can be part of a graph. Name packages from ops/, or none for all."
        )
    return members, broken


def _report(find: GraphFind, packer: Packer, cell: Cell, args: argparse.Namespace) -> None:
    outcome = find.failure.outcome
    files = packer.pack(outcome, outcome.verdict)
    files |= {name: text.encode() for name, text in find.files.items()}
    saved = saved_folders.write_find(args.out / cell.name, outcome.verdict.id, files)
    say("", *failure_lines(outcome.verdict, cell.name))
    if find.recorded:
        say(f"  recorded as: {', '.join(entry.name for entry in find.recorded)}")
    (op, *others) = find.failure.ops.elements()
    home = "a new folder in patterns/" if others else f"the cases.py that covers {op}"
    say(f"  saved: {saved}", f"  for {home}:")
    for name, text in find.files.items():
        shown = text.rstrip() if len(text) < LONGEST_PRINTED else f"# see {saved}/{name}"
        say(*textwrap.indent(f"# {name}\n{shown}" if others else shown, "    ").splitlines())


def _summarise(search: GraphSearch, seconds: float, cpu_seconds: float) -> None:
    counts, tried = search.counts, search.counts.total()
    say(
        f"\ngraphs: {counts['found']} found in {tried} graphs and {seconds:.0f} s, "
        f"{tried / seconds:.1f} graphs a second, with {cpu_seconds:.0f} s of CPU time."
    )
    others = (f"{counts[fate]} {words}" for fate, words in FATES.items() if counts[fate])
    say(f"{1 - counts['invalid'] / max(tried, 1):.1%} were valid. {', '.join(others)}.")
    if search.met:
        say(f"Known: {', '.join(f'{name} ({n})' for name, n in search.met.most_common())}.")
    if search.avoided:
        say(f"{search.avoided} more were not run, since they held a known refusal.")
    ops = {member.name for member in search.setting.members}
    unused = sorted(ops - search.used)
    listed = f" Not drawn: {', '.join(unused)}." if 0 < len(unused) <= MOST_LISTED else ""
    say(f"They held {len(ops) - len(unused)} of the {len(ops)} ops.{listed}")


def _cpu_seconds() -> float:
    """Of this process and its workers, with those that have ended."""
    seconds = 0.0
    for process in [psutil.Process(), *psutil.Process().children(recursive=True)]:
        with contextlib.suppress(psutil.NoSuchProcess):
            seconds += sum(process.cpu_times()[:4])
    return seconds

"""`layercheck test`: its flags, the order of its steps, and its exit code."""

import argparse
import re
import tempfile
from dataclasses import replace
from pathlib import Path

from common.commands import options
from common.commands.running import summary
from common.commands.running.cached import gather_verdicts
from common.commands.running.choice import choose, wants_tflite, why_nothing
from common.commands.running.record import RunRecord
from common.core.cell import Cell
from common.core.errors import Exit, LayercheckError, NothingSelectedError, UsageError
from common.core.frontend import TFLITE
from common.core.results import Results
from common.reports import out_folder
from common.reports.terminal import note, say
from common.targets.cache import Cache


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_targets(parser)
    options.add_cell(parser)
    options.add_out(parser)
    add = parser.add_argument
    add("--tier", type=str.lower, choices=["precommit", "nightly"], help="nightly holds every case")
    add("-k", dest="keyword", default="", metavar="EXPR", help="select by id, as in pytest")
    add("--case", action="append", default=[], metavar="ID", help="exactly this case, of any tier")
    add("--expect", type=options.path, metavar="FILE", help="your build's own expectations")
    add("--seed", type=int, default=0, help="of the cases' data (default: 0)")
    add("--shard", type=_shard, metavar="I/N", help="the Ith of N even parts")
    add("--timeout", type=options.positive, metavar="SECONDS", help="for each case")
    add("--no-cache", action="store_true", help="run every case, even if it is cached")
    add("--cache-dir", metavar="DIR")
    add("--save-known", action="store_true", help="save a folder for known failures too")
    add("--record-answers", action="store_true", help="add known failures to answers.json")
    add("--require-answers", action="store_true", help="fail a case that answers.json lacks")
    add("-n", dest="workers", type=_workers, metavar="N", help="pytest-xdist workers, or auto")
    add("--tx", action="append", default=[], metavar="SPEC", help="a remote pytest-xdist worker")
    parser.epilog = (
        "A PATTERN may also be the path of an upstream-style test file or folder. --precision and "
        "--frontend take lists, as in FP32,FP16. `layercheck --help` says how to use another build."
    )


def run(args: argparse.Namespace) -> Exit:
    if args.seed and (args.record_answers or args.require_answers):
        raise UsageError("answers.json is for the data of seed 0. Drop --seed.")
    if args.expect and (args.seed or args.record_answers):
        raise UsageError("--expect goes with neither --seed nor --record-answers. Drop one.")
    cell, cache, choice = options.cell(args), Cache(args.cache_dir), choose(args)
    if not args.frontend and wants_tflite(choice):
        cell = options.cell(args, replace(Cell.usual(), frontend=TFLITE))
    for path in choice.missing:
        note(f"error: {path} does not exist. Check the path.")
    if choice.empty and choice.missing:
        return Exit.USAGE
    for problem in choice.broken.values():
        note(f"error: {problem}")
    out_folder.require_usable(args.out / cell.name)
    with tempfile.TemporaryDirectory(prefix="layercheck-failures-") as scratch:
        record = RunRecord(args, cell, choice, Path(scratch))
        outcome = _complete(record, cache)
        _refuse_if_mistyped(record, outcome)
        outcome = record.store(outcome)
    if not outcome.cases and not outcome.interrupted:
        unaffected = f"Nothing is affected by the changes since {args.changed_since}."
        say(unaffected if choice.empty else "This shard has no cases.")
        return Exit.USAGE if choice.missing else Exit.PASSED
    summary.show(outcome, record)
    if args.record_answers:
        from common.commands.running.recording import record_answers  # which needs NumPy

        record_answers(outcome, cell, choice.targets, cache)
    if cache.trouble:
        note(f"warning: the cache could not be written ({cache.trouble}).")
    code = outcome.exit_code
    if code == Exit.NOTHING_SELECTED:
        note("error: nothing was checked, since no case reached OpenVINO. The reasons are above.")
    return Exit.USAGE if choice.missing and code != Exit.INTERRUPTED else code


def _complete(record: RunRecord, cache: Cache) -> Results:
    try:
        gather_verdicts(record, cache)
    except KeyboardInterrupt:
        return record.results(finished=False)
    except (LayercheckError, OSError):
        record.store_if_begun()
        raise
    return record.results(finished=True)


def _refuse_if_mistyped(record: RunRecord, outcome: Results) -> None:
    """This comes before the run is stored, so that such a run changes nothing."""
    args = record.args
    may_be_empty = record.choice.empty or (args.shard and not (args.keyword or args.case))
    if not (outcome.cases or outcome.interrupted or may_be_empty):
        raise NothingSelectedError(why_nothing(args, record.choice))
    unknown = set(args.case) - {case.id for case in outcome.cases}
    if unknown and outcome.exit_code == Exit.PASSED and not (args.shard or args.keyword):
        raise NothingSelectedError(f"No selected op has the case {min(unknown)}. Check its id.")


def _shard(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"\s*(\d{1,6})\s*/\s*(\d{1,6})\s*", text)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise UsageError(
            f"--shard {text} is out of range. Write I/N with I from 1 to N, as in 2/4."
        )
    return int(found[1]), int(found[2])


def _workers(text: str) -> str:
    if text.lower() != "auto" and not (text.isdecimal() and int(text) <= 256):
        raise UsageError(f"-n takes a number of workers from 0 to 256, or auto, not {text!r}.")
    return text.lower()

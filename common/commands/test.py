"""`layercheck test`: look targets up in the cache, run the rest through pytest, and report."""

import argparse
import os
import re
import shlex
import time
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from common.commands import options, pytest_plan
from common.core.cell import Cell
from common.core.errors import Exit, MachineError, NothingSelectedError, UsageError
from common.core.handover import RUN_FOLDER
from common.core.verdict import UNKNOWN_ENVIRONMENT, Environment, Machine, Results, Verdict, unbuilt
from common.reports import results, terminal
from common.targets import labels
from common.targets.cache import Cache
from common.targets.verdicts import VerdictCache
from common.targets.workspace import Target, find_ops_folder

MAX_SHOWN = 40  # failures printed in full


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_targets(parser)
    options.add_cell(parser)
    options.add_out(parser)
    add = parser.add_argument
    add("--tier", type=str.lower, choices=["precommit", "nightly"], help="nightly holds every case")
    add("-k", dest="keyword", default="", metavar="EXPR", help="select by id, as in pytest")
    add("--case", action="append", default=[], metavar="ID", help="exactly this case, of any tier")
    add("--seed", type=int, default=0, help="of the cases' data (default: 0)")
    add("--shard", type=_shard, metavar="I/N", help="the Ith of N even parts")
    add("--timeout", type=options.positive, metavar="SECONDS", help="for each case")
    add("--no-cache", action="store_true", help="run every case, even if it is cached")
    add("--cache-dir", metavar="DIR")
    add("--save-known", action="store_true", help="save a folder for known failures too")
    add("-n", dest="workers", type=_workers, metavar="N", help="pytest-xdist workers, or auto")
    add("--tx", action="append", default=[], metavar="SPEC", help="a remote pytest-xdist worker")
    parser.epilog = "A PATTERN may also be the path of an upstream-style test file or folder."


def run(args: argparse.Namespace) -> Exit:
    cell, cache, ops_folder = options.cell(args), Cache(args.cache_dir), find_ops_folder()
    paths = [pattern for pattern in args.patterns if labels.is_test_path(pattern, ops_folder)]
    args.patterns = [pattern for pattern in args.patterns if pattern not in paths]
    wants_ops = args.patterns or not paths
    selection = options.select(args, ["test"]) if wants_ops else labels.Selection()
    missing = [path for path in paths if not pytest_plan.file_of(path).exists()]
    for path in missing:
        terminal.note(f"error: {path} does not exist. Check the path.")
    paths = [path for path in paths if path not in missing]
    state = _Run(args, cell)
    if not (selection.targets or selection.broken or paths):
        if not missing:
            terminal.say(f"Nothing is affected by the changes since {args.changed_since}.")
        return Exit.USAGE if missing else Exit.PASSED
    for op, problem in selection.broken.items():
        terminal.note(f"error: {problem}")
        state.verdicts.append(unbuilt(f"//ops/{op}:test", op, problem))

    (args.out / cell.name).mkdir(parents=True, exist_ok=True)  # find out now if it cannot be
    try:
        _run_all(state, cache, selection.targets, paths)
    except KeyboardInterrupt:
        state.interrupted = True
    except MachineError:
        state.interrupted = True
        state.save()  # or an earlier run's green would stand
        raise
    if not state.verdicts and not state.interrupted:
        if args.shard and not (args.keyword or args.case):
            terminal.say("This shard has no cases.")
        else:
            raise NothingSelectedError(_why_nothing(args, paths))
    code = state.show().exit_code
    if cache.trouble:
        terminal.note(f"warning: the cache could not be written ({cache.trouble}).")
    unknown = set(args.case) - {case.id for case in state.verdicts}
    if unknown and code == Exit.PASSED and not (args.shard or args.keyword):
        raise NothingSelectedError(f"No selected op has the case {min(unknown)}. Check its id.")
    return Exit.USAGE if missing and code != Exit.INTERRUPTED else code


@dataclass
class _Run:
    """What is known so far, which can be written out at any moment."""

    args: argparse.Namespace
    cell: Cell
    environment: Environment = UNKNOWN_ENVIRONMENT
    verdicts: list[Verdict] = field(default_factory=list)
    paths: dict[str, str] = field(default_factory=dict)  # upstream-style: id → what reruns it
    build_key: str | None = None
    interrupted: bool = False
    started: float = field(default_factory=time.monotonic)

    def save(self, also: list[Verdict] | None = None) -> Results:
        cases = sorted([*self.verdicts, *(also or [])], key=lambda case: (case.op, case.id))
        run = Results(
            cell=self.cell.name,
            environment=self.environment,
            tier=self.args.tier or (None if self.paths else "precommit"),
            seed=self.args.seed,
            shard=self.args.shard and "{}/{}".format(*self.args.shard),
            interrupted=self.interrupted,
            seconds=round(time.monotonic() - self.started, 2),
            cases=[self._with_rerun(case) for case in cases],
        )
        written = results.write(self.args.out, run)
        if shared := os.environ.get(RUN_FOLDER):
            Path(shared, f"{self.cell.name}.results").write_text(str(written))
        return run

    def show(self) -> Results:
        run, folder = self.save(), Path(os.path.relpath(self.args.out / self.cell.name))
        red = [case for case in run.cases if not case.green]
        for case in red[:MAX_SHOWN]:
            terminal.say(f"\n{terminal.describe_failure(case, run.cell)}")
            if case.folder:
                terminal.say(f"  saved: {folder / case.folder}")
        if len(red) > MAX_SHOWN:
            terminal.say(f"\n... and {len(red) - MAX_SHOWN} more in {folder / results.FILE_NAME}")
        if RUN_FOLDER not in os.environ:  # Nox prints one table for all its cells
            terminal.show_table(terminal.matrix([run]))
            terminal.say()
        for reason in sorted({case.message for case in run.cases if case.status == "skipped"}):
            terminal.say(f"skipped: {reason}")
        marks = "".join(f" ({mark})" for mark in terminal.caveats(run))
        terminal.say(
            f"{run.cell}{marks}: {terminal.tally(run.cases) or 'no cases'} in {run.seconds:.1f} s "
            f"on OpenVINO {run.environment.openvino.partition('-')[0]}. Results: {folder}"
        )
        return run

    def _with_rerun(self, case: Verdict) -> Verdict:
        if case.status in ("passed", "skipped"):
            return case
        what = [case.op] if case.id.startswith("//") else [case.op, "--case", case.id]
        command = pytest_plan.command(self.cell) + (
            [self.paths[case.id]] if case.id in self.paths else what
        )
        if self.args.seed:
            command += ["--seed", str(self.args.seed)]
        if self.args.timeout:
            command += ["--timeout", f"{self.args.timeout:g}"]
        return msgspec.structs.replace(case, rerun=shlex.join(command))


def _run_all(state: _Run, cache: Cache, targets: list[Target], paths: list[str]) -> None:
    args, cell = state.args, state.cell
    remembered = None
    if not args.tx and (targets or paths):  # what another machine has installed is not in our keys
        request = repr([args.tier or "precommit", args.seed, args.keyword, args.case, args.shard])
        remembered = VerdictCache(cache, cell, (request, args.timeout), lambda: _describe(cell))
        state.environment, state.build_key = remembered.machine.environment, remembered.build_key
    to_run = []
    for target in targets:
        cached = remembered.get(target) if remembered else None
        if cached is None or args.no_cache or args.save_known:
            to_run.append(target)
        else:
            state.verdicts += cached
    if to_run:
        verdicts = _execute(state, pytest_plan.for_targets(to_run, args, cell))
        if not (args.keyword or args.case or args.shard):
            silent = [_unheard(t) for t in to_run if t.op not in {v.op for v in verdicts}]
            verdicts += silent
            state.verdicts += silent
        if remembered:
            by_target = {t: [v for v in verdicts if v.op == t.op] for t in to_run}
            if all(v.green for v in verdicts if v.op not in {t.op for t in to_run}):
                remembered.put(by_target)
        cache.trim()
    if paths:
        plan = pytest_plan.for_paths(paths, args)
        for verdict in _execute(state, plan):
            state.paths[verdict.id] = os.path.relpath(plan.root) + f"/{verdict.id}"


def _execute(state: _Run, plan: pytest_plan.Plan) -> list[Verdict]:
    # Imported here, so that a run with everything cached never loads pytest or NumPy.
    from common.testing.recorder import Recorder
    from common.testing.run import run_pytest
    from common.testing.settings import Settings

    args, cell = state.args, state.cell
    settings = Settings(
        cells=(cell,),
        tier=plan.tier,
        seed=args.seed,
        case_ids=tuple(args.case),
        shard=args.shard,
        timeout=args.timeout,
        cache_dir=str(options.path(args.cache_dir)) if args.cache_dir else None,
        no_cache=args.no_cache,
        build_key=None if args.no_cache else state.build_key,
        save_known=args.save_known,
        environment=None if args.tx else state.environment,
    )
    recorder = Recorder(args.out, cell, strict=True)

    def save_so_far() -> None:
        state.interrupted = True
        state.save(list(recorder.verdicts[cell].values()))

    try:
        progress = terminal.Progress(cell.name)
        run_pytest(
            [settings.argument(), *plan.arguments], plan.root, recorder, progress, save_so_far
        )
    finally:
        state.environment = recorder.environments.get(cell, state.environment)
        state.verdicts += recorder.verdicts[cell].values()
    return list(recorder.verdicts[cell].values())


def _unheard(target: Target) -> Verdict:
    fix = f"Give cases.py cases of this tier, and {target.source.name} a test_ function."
    return unbuilt(target.label, target.op, f"{target.label} ran no test. {fix}")


def _describe(cell: Cell) -> Machine:
    from common.engines.pipeline import Pipeline

    with Pipeline() as pipeline:
        return pipeline.machine(cell)


def _why_nothing(args: argparse.Namespace, paths: list[str]) -> str:
    if args.keyword or args.case:
        asked = f"-k {args.keyword!r}" if args.keyword else f"--case {' '.join(args.case)}"
        wider = "" if args.tier == "nightly" or args.case or paths else " Try --tier nightly."
        return f"{asked} selects no case.{wider} `layercheck query --cases` lists the ids."
    tier = f" in the {args.tier} tier" if args.tier else ""
    return f"There is no test{tier} in {' '.join(paths or args.patterns) or 'these targets'}."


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

"""`layercheck bench`: time each op's workloads, and save or compare a baseline."""

import argparse
import os
from pathlib import Path

import msgspec

from common.bench import baseline, process
from common.commands import options
from common.core.errors import Exit, MachineError, UsageError
from common.core.files import write_json
from common.core.measurement import BenchResults
from common.engines.pipeline import Pipeline
from common.reports import bench
from common.reports.terminal import note, say, show_table
from common.targets.keys import usable_cores
from common.targets.workspace import Target
from common.testing.settings import Settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_targets(parser)
    options.add_cell(parser)
    options.add_out(parser)
    add = parser.add_argument
    add("-k", dest="keyword", default="", metavar="EXPR", help="select workloads, as in pytest")
    add("--threads", type=int, default=usable_cores(), help="for each engine (default: all cores)")
    add("--save", metavar="NAME", help="store this run as a baseline")
    add("--compare", metavar="NAME", help="fail if OpenVINO is slower than in this baseline")
    add("--baselines", type=options.path, default=".benchmarks/baselines", metavar="DIR")
    add("--once", action="store_true", help="check and call each workload, and time nothing")


def run(args: argparse.Namespace) -> Exit:
    cell = options.cell(args)
    if cell.frontend.reads_tflite:
        raise UsageError(
            f"bench times OpenVINO against TensorFlow, so it cannot run in {cell.name}. Use "
            "--frontend new, or time a file of your own with `layercheck model FILE --time`."
        )
    if not 1 <= args.threads <= usable_cores():
        raise UsageError(f"--threads must be from 1 to {usable_cores()}, the cores there are here.")
    if args.once and (args.save is not None or args.compare is not None):
        raise UsageError("--once times nothing, so it goes with neither --save nor --compare.")
    saved = None if args.save is None else baseline.path_of(args.baselines, args.save)
    before = None
    if args.compare is not None:
        before = baseline.load(baseline.path_of(args.baselines, args.compare))
    targets, broken = options.healthy_targets(args, ["bench"])
    if not targets:
        say("Nothing to time.")
        return Exit.BUILD if broken else Exit.PASSED
    if before and not {found.op for found in before.measurements} & {t.op for t in targets}:
        raise UsageError(f"The baseline {args.compare} has none of these ops. Save one that has.")
    folder = args.out / cell.name / bench.FOLDER
    for needed in (folder, *([saved.parent] if saved else [])):
        needed.mkdir(parents=True, exist_ok=True)
    with Pipeline() as pipeline:
        environment = pipeline.machine(cell).environment
    if environment.emulated:
        raise MachineError("This GPU is emulated, so its times say nothing. Use a real one.")
    now = BenchResults(
        cell=cell.name, environment=environment, threads=args.threads, measurements=[]
    )
    warnings = baseline.differences(before, now) if before else []
    for warning in warnings:
        note(f"warning: {warning}")

    root, settings = targets[0].folder.parents[1], Settings(cells=(cell,), threads=args.threads)
    measured = process.run(root, _arguments(targets, args, folder), settings, "bench")
    now = msgspec.structs.replace(now, measurements=list(measured.by_id.values()))
    changes = _changes(before, measured, root, settings) if before else {}
    words = {name: str(found or "not compared") for name, found in changes.items()}
    _show(now, words, timed=not args.once)
    if measured.trouble:
        note(f"error: {measured.trouble}")
    for warning in warnings:  # again, beside the figures that they qualify
        note(f"warning: {warning}")
    if not args.once:
        bench.write(folder, now)
        say(f"Plots and pytest-benchmark's JSON: {os.path.relpath(folder)}")

    wrong = any(found.failed for found in now.measurements)
    if saved and (wrong or measured.trouble):
        note(f"The baseline {args.save} was not saved, since a workload failed.")
    elif saved:
        write_json(saved, now)
        say(f"Saved the baseline {os.path.relpath(saved)}")
    if broken or measured.trouble:
        return Exit.BUILD
    if before and not any(changes.values()):
        raise UsageError(
            f"No workload is as it was in the baseline {args.compare}. Save a new one."
        )
    regressed = any(found and found.conclusion == "REGRESSION" for found in changes.values())
    return Exit.FAILED if wrong or regressed else Exit.PASSED


def _arguments(targets: list[Target], args: argparse.Namespace, folder: Path) -> list[str]:
    sources = [t.source if t.source.is_file() else t.folder / "BUILD.toml" for t in targets]
    files = [str(source.relative_to(source.parents[2])) for source in sources]
    keeping = f"--benchmark-json={folder / 'pytest-benchmark.json'}"
    return [*files, f"-k={args.keyword}", "--benchmark-disable" if args.once else keeping]


def _changes(
    before: BenchResults, measured: process.BenchLog, root: Path, settings: Settings
) -> dict[str, baseline.Change | None]:
    """A workload that seems to have moved is measured again, and judged on all its runs."""
    old = {found.id: found for found in before.measurements}
    runs = {name: [now] for name, now in measured.by_id.items()}

    def judge() -> dict[str, baseline.Change | None]:
        return {name: baseline.change(old.get(name), runs[name]) for name in runs}

    for _ in range(baseline.SUSPECT_ROUNDS):
        suspects = [
            measured.tests[name]
            for name, found in judge().items()
            if found and found.conclusion != "no real change"
        ]
        if suspects:
            again = process.run(root, suspects, settings, "measuring suspects again")
            for name, now in again.by_id.items():
                runs[name].append(now)
    return judge()


def _show(now: BenchResults, changes: dict[str, str], timed: bool) -> None:
    where = now.environment
    if timed:
        show_table(bench.setup(now), "OpenVINO, once for each model")
        show_table(bench.steady_state(now, changes), "Steady state: median ± interquartile range")
    say()
    for found in now.measurements:
        if found.problem:
            say(f"{'FAILED' if found.failed else 'not timed:'} {found.id}: {found.problem}")
        elif found.folded:
            say(f"{found.id}: OpenVINO folded the op away, so it only runs what is left.")
    right = sum(not found.problem for found in now.measurements)
    say(
        f"{now.cell}, computed in {where.precision_used}: {right} of {len(now.measurements)} "
        f"workloads right. {where.device_name}, {now.threads} threads, "
        f"OpenVINO {where.openvino.partition('-')[0]}, TensorFlow {where.tensorflow}."
    )

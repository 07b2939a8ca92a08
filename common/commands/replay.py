"""`layercheck replay`: run a saved failure again. Its folder is data, and no code in it runs."""

import argparse
from dataclasses import replace
from pathlib import Path

import msgspec

from common.commands import options
from common.core.errors import Exit, MachineError, UsageError
from common.core.files import read_json, write_json
from common.core.layout import package_folder
from common.core.reference import Reference
from common.core.results import Results
from common.core.verdict import Verdict
from common.engines.outcome import Outcome
from common.engines.pipeline import Pipeline
from common.reports.failure_folder import SavedFailure
from common.reports.saved_folders import FILE_NAME
from common.reports.terminal import failure_lines, say
from common.targets.workspace import TIMEOUTS, find_ops_folder
from common.testing.settings import Settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=options.path, help="one from out/<cell>/failures/")
    options.add_cell(parser)
    parser.add_argument("--timeout", type=options.positive, metavar="SECONDS")
    parser.add_argument("--json", type=options.path, metavar="FILE", help="write the results there")
    parser.epilog = "The cell defaults to the one that the failure was saved in."


def run(args: argparse.Namespace) -> Exit:
    with Pipeline() as pipeline:
        saved, outcome, verdict = again(pipeline, args.folder, args)
    cell, then = outcome.cell, saved.cell.parsed()
    if args.json:
        run = Results(cell=cell.name, environment=outcome.environment, cases=[verdict])
        write_json(args.json, run)
    say(*failure_lines(verdict, cell.name + " (emulated)" * outcome.environment.emulated))
    say(f"Now:   OpenVINO {outcome.environment.openvino} on {outcome.environment.device_name}")
    say(f"Saved: OpenVINO {saved.environment.openvino} in {then.name}: {saved.verdict.message}")
    return Exit.PASSED if verdict.green else Exit.FAILED


def again(
    pipeline: Pipeline, folder: Path, args: argparse.Namespace
) -> tuple[SavedFailure, Outcome, Verdict]:
    """`args` may name another cell, and a timeout."""
    if not (folder / FILE_NAME).is_file():
        raise UsageError(
            f"{folder} is not a saved failure: it has no {FILE_NAME}. "
            "Give one folder from out/<cell>/failures/."
        )
    saved, reference = read_json(folder / FILE_NAME, SavedFailure), Reference.load(folder)
    cell = options.cell(args, saved.cell.parsed())
    ops_folder, about = find_ops_folder(), reference.manifest
    for op, file in [(about.extension, "extension.py"), (about.promised_by, "checks.py")]:
        if op and not (package_folder(ops_folder, op) / file).is_file():
            raise UsageError(
                f"The case needs ops/{op}/{file}, which is not here, and replay "
                "runs no code from the folder. Replay it where that op is."
            )
    timeout = Settings((cell,), timeout=args.timeout).seconds(cell, TIMEOUTS["medium"])
    outcome = pipeline.run(reference, cell, timeout, ops_folder=ops_folder, foreign=True)
    if outcome.arithmetic:  # which is known only now, and which a stored bound may depend on
        reference = Reference.load(folder, outcome.arithmetic)
        outcome = replace(outcome, reference=reference).answered(outcome.actual, ops_folder)
    if outcome.verdict.status == "skipped":
        raise MachineError(f"Cannot replay this case: {outcome.verdict.message}.")

    # Beside the fault that was saved, one that was already known does not keep the replay red.
    earlier = saved.verdict.findings
    aside = {f.signature: f.known for f in earlier} if not all(f.known for f in earlier) else {}
    findings = tuple(
        msgspec.structs.replace(found, known=aside.get(found.signature))
        for found in outcome.verdict.findings
    )
    failing = not all(found.known for found in findings)
    verdict = msgspec.structs.replace(
        outcome.verdict, findings=findings, status="failed" if failing else "passed"
    )
    return saved, outcome, verdict

"""`layercheck blame`: find by experiment which part of OpenVINO a failure lies in."""

import argparse

import msgspec

from common.blame import reasoning
from common.blame.experiments import Experiments, open_laboratory
from common.commands import options, replay
from common.core import layout, tflite_forms
from common.core.errors import BuildError, Exit, MachineError, UsageError, suggest
from common.core.files import SCHEMA, write_json
from common.core.verdict import Blame, Verdict
from common.engines.outcome import Outcome
from common.engines.pipeline import Pipeline
from common.engines.worker import StageFailedError
from common.reports import bug_report, failure_folder
from common.reports.terminal import failure_lines, say, wrap
from common.targets.workspace import TIMEOUTS, find_ops_folder
from common.testing.harness import Harness
from common.testing.settings import Settings

NO_COMPILER = (
    "With a C compiler on Linux, blame can tell apart the passes of a group. "
    "On Debian or Ubuntu: apt install gcc"
)


class BlameFile(msgspec.Struct, kw_only=True):
    """What --json writes."""

    schema: int = SCHEMA
    id: str
    cell: str
    blame: Blame
    evidence: str


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("subject", metavar="CASE|FOLDER", help="a case's id, or a folder from out/<cell>/failures/")
    options.add_cell(parser)
    add("--seed", type=int, default=0, help="of a case's data (default: 0)")
    add("--timeout", type=options.positive, metavar="SECONDS", help="for each experiment")
    add("--json", type=options.path, metavar="FILE", help="write the result there")
    parser.epilog = "For a folder, the cell defaults to the one that the failure was saved in."


def run(args: argparse.Namespace) -> Exit:
    folder, saved = options.path(args.subject), None
    with open_laboratory() as laboratory:
        if folder.exists() or "/" in args.subject:
            if args.seed:
                raise UsageError("A saved failure has its own data. Drop --seed.")
            saved, outcome, verdict = replay.again(laboratory, folder, args)
        else:
            outcome, verdict = _run_case(laboratory, args.subject.strip(), args)
        cell = outcome.cell
        if verdict.status == "passed" or not outcome.verdict.findings:
            say(f"{verdict.id} does not fail in {cell.name}, so there is nothing to blame.")
            return Exit.NOTHING_SELECTED
        say(*failure_lines(verdict, cell.name))
        findings = failure_folder.reported(verdict)
        timeout = Settings((cell,), timeout=args.timeout).seconds(cell, TIMEOUTS["medium"])
        found = reasoning.conclude(
            Experiments(laboratory, outcome, findings, timeout, find_ops_folder())
        )
    say(f"\n{bug_report.AT_FAULT}{found.blame}", *wrap(found.evidence, "  ", "  "))
    if found.blame.component == "transformation" and not laboratory.openvino.preload:
        say(*wrap(NO_COMPILER, "  ", "  "))
    if saved and (saved.cell.parsed().name, saved.environment) == (cell.name, outcome.environment):
        failure_folder.amend(folder, found.blame)
        say(f"Written to failure.json and report.md in {args.subject}")
    if args.json:
        write_json(
            args.json,
            BlameFile(id=verdict.id, cell=cell.name, blame=found.blame, evidence=found.evidence),
        )
    return Exit.PASSED


def _run_case(
    laboratory: Pipeline, case_id: str, args: argparse.Namespace
) -> tuple[Outcome, Verdict]:
    ops_folder, cell = find_ops_folder(), options.cell(args)
    name = case_id.partition("-")[0].lower()
    if not (layout.package_folder(ops_folder, name) / "BUILD.toml").is_file():
        raise UsageError(
            f"{case_id} is neither a case's id nor a folder. `layercheck query --cases` lists "
            "the ids, and out/<cell>/failures/ has the folders."
        )
    if case_id.lower().rpartition("-")[2] in tflite_forms.NAMED and not cell.frontend.reads_tflite:
        raise UsageError(
            f"{case_id} is a TFLite file. Add --frontend tflite, or --precision INT8 if quantised."
        )
    harness = Harness(Settings((cell,), seed=args.seed, timeout=args.timeout), laboratory)
    op = harness.op(layout.package_folder(ops_folder, name))
    cases = {case.id.lower(): case for case in op.package.cases_in(cell)}
    if (case := cases.get(case_id.lower())) is None:
        hint = suggest(case_id, cases, f"`layercheck query {name} --cases` lists the ids.")
        if entry := op.package.witnesses.get(case_id):
            hint = f"Give the --device, --precision and --frontend of {' or '.join(entry.cells)}."
        raise UsageError(f"{cell.name} has no case {case_id}. {hint}")
    try:
        reference = op.references.get(case, op.timeout)
        timeout = harness.settings.seconds(cell, op.target.timeout)
        outcome, verdict = op.checker.check(case, reference, cell, timeout)
    except StageFailedError as failure:
        raise BuildError(f"{case.id} never reaches OpenVINO: {failure}") from None
    if verdict.status == "skipped":
        raise MachineError(f"Cannot run this case: {verdict.message}.")
    return outcome, verdict

"""Runs `blame` on the witness of every known failure, and lists where the entry says otherwise.

Usage: python benchmarks/blame.py FILE.jsonl [--frontend legacy] [--device GPU] [ENTRY ...]

Each result is added to the file as it comes, and one that is there already is not made again.
"""

import argparse
import json
from collections import Counter
from dataclasses import replace
from pathlib import Path

import layercheck  # noqa: F401 (makes `common` importable)
import msgspec

from common.blame.experiments import Experiments, open_laboratory
from common.blame.reasoning import Conclusion, conclude
from common.commands import options
from common.core import layout
from common.core.cell import Cell
from common.core.errors import MachineError
from common.core.verdict import Blame
from common.known import matcher, witness
from common.known.entries import KnownFailure, load_all
from common.targets.workspace import find_ops_folder
from common.testing.harness import Harness
from common.testing.settings import Settings

SECONDS = 20  # for one experiment on the CPU
ONLY_ON_A_GPU = "The same IR is right on the CPU. The GPU was not run."


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("keys", nargs="*", metavar="ENTRY", help="as package/name")
    options.add_cell(parser)
    args = parser.parse_intermixed_args()
    base = options.cell(args)
    entries = [e for e in load_all(find_ops_folder()) if e.key in args.keys or not args.keys]
    args.file.touch()
    found = {row["key"]: row for row in map(json.loads, args.file.read_text().splitlines())}
    with open_laboratory() as laboratory:
        harness = Harness(Settings((base,)), laboratory)
        for entry in (entry for entry in entries if entry.key not in found):
            if conclusion := blame_witness(harness, entry, base):
                found[entry.key] = {"key": entry.key, **msgspec.to_builtins(conclusion)}
                with args.file.open("a") as file:
                    print(json.dumps(found[entry.key]), file=file)
    counts = Counter[str]()
    for entry in (entry for entry in entries if entry.key in found):
        blame = msgspec.convert(found[entry.key]["blame"], Blame)
        counts[blame.component] += entry.kind == "defect"
        if blame.component != "unknown" and blame != entry.blame:
            print(f"{entry.key}: the entry says {entry.blame}, and the experiments {blame}")
    print(f"Of {counts.total()} defects that were run:", dict(counts.most_common()))


def blame_witness(harness: Harness, entry: KnownFailure, base: Cell) -> Conclusion | None:
    """None if the entry holds in no cell that this environment can run."""
    cells = [replace(base, precision=precision) for precision in base.frontend.precisions]
    on_gpu = [cell for cell in cells if entry.names_cell(replace(cell, device="GPU"))]
    is_for_gpu = not any(map(entry.names_cell, cells))
    if entry.kernels != "*":
        cells += [replace(cell, isa=isa) for isa in ("avx2", "sse41") for cell in cells]
    cell = next((cell for cell in cells if _holds(harness, entry, cell)), None)
    if not (cell := cell or next(iter(on_gpu if is_for_gpu else ()), None)):
        return None
    folder = layout.package_folder(find_ops_folder(), entry.host.name)
    op, timeout = harness.op(folder), harness.settings.seconds(cell, SECONDS)
    cases = op.package.cases_in(replace(cell, device="GPU") if is_for_gpu else cell)
    case = next(case for case in cases if case.name == witness.case_name(entry))
    outcome = op.checker.run(op.references.get(case, op.timeout), cell, timeout)
    if is_for_gpu:
        is_right = outcome.verdict.status == "passed"
        return Conclusion(Blame("plugin"), ONLY_ON_A_GPU) if is_right else None
    if not (findings := [f for f in outcome.verdict.findings if matcher.excuses(entry, f)]):
        return Conclusion(Blame(), "The witness did not show it this time.")
    return conclude(Experiments(harness.pipeline, outcome, findings, timeout, find_ops_folder()))


def _holds(harness: Harness, entry: KnownFailure, cell: Cell) -> bool:
    try:
        machine = harness.pipeline.machine(cell) if entry.names_cell(cell) else None
    except MachineError:  # this processor lacks the precision
        return False
    return machine is not None and entry.holds_in(cell, machine.environment)


if __name__ == "__main__":
    main()

"""How many of the known failures `fix` cures, and whether any IR that it calls right is wrong.

python benchmarks/cures.py [--only PACKAGE ...] [--finds FOLDER] [--keep FOLDER]
"""

import argparse
import contextlib
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import layercheck  # noqa: F401 (it binds `common`)

from benchmarks import burying
from common.core.cell import Cell
from common.core.errors import LayercheckError
from common.core.handover import NO_TELEMETRY
from common.core.layout import INSTALL_ROOT
from common.core.reference import MANIFEST, Reference
from common.engines.pipeline import Pipeline
from common.engines.worker import StageFailedError
from common.fix import terminal
from common.fix.fix import Fixed, fix
from common.known.entries import FENCE, RANK, KnownFailure, load_all
from common.model import samples, source
from common.model.engines import Engines
from common.model.order import Order
from common.repairs.edits import Replace
from common.targets.package import Package
from common.targets.workspace import load_targets

CELL, SECONDS = Cell(isa="avx512_core"), 60
CURED, NOT_SHOWN = "cured", "not shown"


@dataclass(frozen=True)
class Trial:
    name: str
    rows: list[str]  # of the table, which count it
    reference: Reference


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="*", metavar="PACKAGE", help="the witnesses that these run")
    parser.add_argument("--finds", type=Path, help="the --out of an `explore --graphs`")
    parser.add_argument("--keep", type=Path, help="leave the models and IRs in this new folder")
    args = parser.parse_args()
    os.environ.update(NO_TELEMETRY)
    outcomes: dict[str, list[str]] = {}
    with contextlib.ExitStack() as stack:
        home = args.keep or Path(stack.enter_context(tempfile.TemporaryDirectory()))
        pipeline = stack.enter_context(Pipeline())
        engines = stack.enter_context(contextlib.closing(Engines(pipeline, SECONDS)))
        for trial in (*_witnesses(pipeline, args.only), *_finds(args.finds)):
            outcome = _outcome(engines, trial, home / trial.name)
            print(f"{trial.name}: {outcome}", flush=True)
            for row in trial.rows:
                outcomes.setdefault(row, []).append(outcome)
        written = [str(xml.parent) for xml in sorted(home.glob("*/fixed.xml"))]
        script = [sys.executable, str(Path(__file__).with_name("plain_check.py")), *written]
        wrong = subprocess.run(script, stdout=subprocess.PIPE, text=True, check=True).stdout.split()
    print("\n| Cured by `fix` | Result |\n|---|---|")
    for row, found in outcomes.items():
        cured = sum(outcome.startswith(CURED) for outcome in found)
        shown = len(found) - found.count(NOT_SHOWN)
        print(f"| {row} | {cured} of {shown}, {cured / (shown or 1):.0%} |")
    print(f"| IRs called right that a plain script finds wrong | {len(wrong)} of {len(written)} |")
    print(*wrong, sep="\n")


def _witnesses(pipeline: Pipeline, only: list[str] | None) -> Iterator[Trial]:
    where = pipeline.machine(CELL).environment
    entries = [each for each in load_all(INSTALL_ROOT / "ops") if each.holds_in(CELL, where)]
    for host in sorted({each.host for each in entries if only is None or each.host.name in only}):
        package = Package.load(host)
        for case in package.cases:
            if (entry := package.witnesses.get(case.id)) in entries and entry:
                reference = pipeline.tensorflow.record(host, case, 0, SECONDS)
                rows = _rows(entry, reference)
                yield Trial(f"{host.name}-{entry.name}", rows, reference)
    pipeline.tensorflow.close()


def _rows(entry: KnownFailure, reference: Reference) -> list[str]:
    if "compare" not in entry.stages:
        is_translated = "conversion rule" not in entry.error
        return [
            f"refusals{' and crashes of translated ops' if is_translated else ' for no translator'}"
        ]
    in_models = "models" in load_targets(entry.host)["test"].tags and not reference.manifest.strings
    return [
        "silently wrong answers",
        *["those of ops tagged `models`, without strings"] * in_models,
    ]


def _finds(folder: Path | None) -> Iterator[Trial]:
    for manifest in sorted(folder.rglob(MANIFEST)) if folder else ():
        if b'"compare"' in (manifest.parent / "failure.json").read_bytes():
            row = "wrong answers that `explore --graphs` found"
            yield Trial(manifest.parent.name, [row], Reference.load(manifest.parent))


def _outcome(engines: Engines, trial: Trial, folder: Path) -> str:
    trial.reference.save(folder / "reference")
    try:
        engines.ask(burying.Bury(str(folder / "reference"), str(folder)))
        model, data = (
            source.identify(folder / burying.MODEL),
            samples.find(folder / burying.SAMPLES),
        )
        order = Order(source=model, cell=CELL, out=folder, data=data)
        fixed = fix(engines, order, folder / "fixed.xml", lambda _: None, timed=False)
    except (LayercheckError, StageFailedError) as error:
        return f"refused: {str(error)[:200]}"
    (folder / "said.txt").write_text("\n".join(terminal.lines(fixed, folder / "fixed.xml")))
    if fixed.needs_tokenizers:
        (folder / "needs_tokenizers").touch()
    if fixed.front_outputs is not None:
        (folder / "fixed.xml").unlink()
        return "cut, which is not counted as a cure"
    if fixed.result.status != "passed":
        return " ".join([fixed.result.status, *fixed.result.reasons])[:200]
    return f"{CURED} by {_means(fixed)}" if fixed.is_changed else NOT_SHOWN


def _means(fixed: Fixed) -> str:
    """In the words of an entry's `repair`, where it has them."""
    edits = [edit for change in fixed.changes for edit in change.edits]
    words = {edit.function if isinstance(edit, Replace) else FENCE for edit in edits}
    words |= {RANK for change in fixed.changes if change.place.startswith("The input")}
    return " and ".join(sorted(words)) or "freezing"


if __name__ == "__main__":
    main()

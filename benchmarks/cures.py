"""Prints the table of docs/fix.md: what `fix` cures, whether it is ever wrong, and what it costs.

Usage: python benchmarks/cures.py [witnesses] [finds] [times]. All three take about an hour.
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

from benchmarks import burying, model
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
from common.model.request import CheckRequest
from common.repairs.edits import Replace
from common.targets.package import Package
from common.targets.workspace import load_targets

CELL, SECONDS = Cell(isa="avx512_core"), 60
LAYERCHECK = str(Path(sys.executable).with_name("layercheck"))
CURED, NOT_SHOWN = "cured", "not shown"


@dataclass(frozen=True)
class Trial:
    name: str
    rows: list[str]  # of the table, which count it
    reference: Reference


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["witnesses", "finds", "times"])
    parser.add_argument("--only", nargs="*", metavar="PACKAGE", help="the witnesses that these run")
    parser.add_argument("--seed", default="0", help="of the search for finds")
    parser.add_argument("--minutes", default="3", help="for that search")
    parser.add_argument("--keep", type=Path, help="leave the models and IRs in this new folder")
    args = parser.parse_args()
    os.environ.update(NO_TELEMETRY)
    with tempfile.TemporaryDirectory() as scratch, Pipeline() as pipeline:
        home = args.keep or Path(scratch)
        trials = [*_witnesses(pipeline, args.only)] if "witnesses" in args.parts else []
        trials += _finds(home / "finds", args.seed, args.minutes) if "finds" in args.parts else []
        rows = [*_cures(pipeline, trials, home)] if trials else []
        rows += _times(home / "times") if "times" in args.parts else []
    print("\n| | Result |\n|---|---|", *(f"| {row} | {figure} |" for row, figure in rows), sep="\n")


def _cures(pipeline: Pipeline, trials: list[Trial], home: Path) -> Iterator[tuple[str, str]]:
    outcomes: dict[str, list[str]] = {}
    with contextlib.closing(Engines(pipeline, SECONDS)) as engines:
        for trial in trials:
            print(
                f"{trial.name}: {(outcome := _outcome(engines, trial, home / trial.name))}",
                flush=True,
            )
            for row in trial.rows:
                outcomes.setdefault(row, []).append(outcome)
    for row, found in outcomes.items():
        cured = sum(outcome.startswith(CURED) for outcome in found)
        shown = len(found) - found.count(NOT_SHOWN)
        yield row, f"{cured} of {shown} cured, {cured / (shown or 1):.0%}"
    written = [str(xml.parent) for xml in sorted(home.glob("*/fixed.xml"))]
    script = [sys.executable, str(Path(__file__).with_name("plain_check.py")), *written]
    wrong = subprocess.run(script, stdout=subprocess.PIPE, text=True, check=True).stdout.split()
    yield (
        "IRs called right that a plain script finds wrong",
        f"{len(wrong)} of {len(written)} {' '.join(wrong)}",
    )


def _times(folder: Path) -> Iterator[tuple[str, str]]:
    for script, *names in [("zoo.py", "0", "tiled_efficientnet", "recommender"), ("shipped.py",)]:
        model.measure([sys.executable, str(model.MODELS / script), str(folder), *names])
    command = [LAYERCHECK, "fix", "--out", str(folder), "--to", str(folder / "fixed.xml")]
    large = str(folder / "tiled_efficientnet")
    plain, fixing = (
        model.measure([sys.executable, "-c", model.PLAIN, large], 3),
        model.measure([*command, large]),
    )
    yield (
        "time for EfficientNetB0 with one culprit",
        f"{fixing.seconds / plain.seconds:.1f} × a plain script's {plain.seconds:.0f} s",
    )
    for name in ("tiled_efficientnet", "recommender", "lstm.keras", "clamped"):
        said = subprocess.run(
            [*command, str(folder / name)], capture_output=True, text=True, check=True
        )
        ratio = " ".join(said.stdout.split()).removesuffix(" the time.").split()[-2]
        yield f"latency of {name}, repaired", f"{ratio} ×"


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


def _finds(folder: Path, seed: str, minutes: str) -> Iterator[Trial]:
    search = ["explore", "--graphs", "--ignore-known", "--seed", seed, "--minutes", minutes]
    subprocess.run([LAYERCHECK, *search, "--out", folder], stdout=subprocess.DEVNULL, check=False)
    for manifest in sorted(folder.rglob(MANIFEST)):
        if b'"compare"' in (manifest.parent / "failure.json").read_bytes():
            row = "wrong answers that `explore --graphs` found"
            yield Trial(manifest.parent.name, [row], Reference.load(manifest.parent))


def _outcome(engines: Engines, trial: Trial, folder: Path) -> str:
    engines.allow_onednn(False)  # the last model may have needed it
    trial.reference.save(folder / "reference")
    try:
        engines.ask(burying.Bury(str(folder / "reference"), str(folder)))
        buried, data = (
            source.identify(folder / burying.MODEL),
            samples.find(folder / burying.SAMPLES),
        )
        request = CheckRequest(source=buried, cell=CELL, out=folder, data=data)
        fixed = fix(engines, request, folder / "fixed.xml", 5, lambda _: None, timed=False)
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

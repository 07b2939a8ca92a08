"""`layercheck query --coverage`: the ops that OpenVINO translates, against those with a package."""

import importlib.metadata
import tempfile
from collections.abc import Iterable
from pathlib import Path

from packaging.specifiers import SpecifierSet

from common.core.cell import Cell
from common.core.errors import BuildError, MachineError, UsageError
from common.core.terms import holds
from common.engines.pipeline import Pipeline
from common.engines.reached import reached_builtins
from common.engines.translated import translated_builtins, translated_ops
from common.engines.worker import StageFailedError
from common.known.entries import KnownFailure, load_under
from common.reports.terminal import note, say, wrap
from common.targets.not_covered import NOT_COVERED, read_not_covered
from common.targets.workspace import covered_ops


def show(ops_folder: Path, cell: Cell) -> None:
    if cell.frontend.last_release:
        raise UsageError(f"--coverage cannot ask the {cell.frontend} frontend. Use new or tflite.")
    if cell.frontend.reads_tflite:
        _show_builtins(ops_folder, cell)
    else:
        _show_ops(ops_folder)


def _show_builtins(ops_folder: Path, cell: Cell) -> None:
    try:
        with Pipeline() as pipeline:
            pipeline.machine(cell)  # refuses an OpenVINO that is missing or too old
            translated = translated_builtins(pipeline.scratch)
            note(f"Running a case for each of {len(translated)} builtins in {cell.name}.")
            reached = reached_builtins(pipeline, cell, ops_folder, translated)
    except StageFailedError as failure:
        raise BuildError(f"Cannot count the builtins: {failure}") from None
    covered, refused = reached.held, reached.held - reached.compared
    _say_totals(f"{len(translated)} TFLite builtins", covered, refused)
    if missing := translated - covered:
        say(f"\nNot covered ({len(missing)}):")
        _list(missing, "No precommit case of its package has it. See docs/adding-an-op.md.")


def _show_ops(ops_folder: Path) -> None:
    gaps = read_not_covered(ops_folder).gap
    with Pipeline() as pipeline:
        pipeline.machine(Cell())  # refuses an OpenVINO that is missing or too old
    try:
        with tempfile.TemporaryDirectory(prefix="layercheck-") as scratch:
            translated = translated_ops(Path(scratch))
    except StageFailedError as failure:
        raise MachineError(f"Cannot list TensorFlow's ops: {failure}. Install it.") from None
    covered = translated & covered_ops(ops_folder).keys()
    refusals = [entry for entry in load_under(ops_folder) if _holds_here(entry)]
    refused = {op for op in covered if any(_always_refuses(entry, op) for entry in refusals)}
    _say_totals(f"{len(translated)} TensorFlow ops", covered, refused)
    if missing := translated - covered:
        say(f"\nNot covered ({len(missing)}):")
        for gap in gaps:
            _list(missing.intersection(gap.ops), gap.reason)
        unexplained = missing.difference(*(gap.ops for gap in gaps))
        _list(unexplained, f"No reason is recorded. Add a package, or a reason to {NOT_COVERED}.")


def _say_totals(translated: str, covered: set[str], refused: set[str]) -> None:
    say(
        f"OpenVINO translates {translated}. Packages cover {len(covered)}: "
        f"values are compared for {len(covered - refused)}, and it always refuses {len(refused)}."
    )
    if refused:
        say(f"\nAlways refused ({len(refused)}):")
        _list(refused, "`layercheck query OP --known-failures` says why.")


def _list(ops: Iterable[str], remark: str) -> None:
    if names := " ".join(sorted(ops)):
        say(*wrap(names, "  ", "  "), *wrap(remark, "    ", "    "))


def _holds_here(entry: KnownFailure) -> bool:
    """An entry stays on record after the release that fixed it."""
    installed = [found.version for found in importlib.metadata.distributions(name="openvino")]
    in_range = all(SpecifierSet(entry.openvino).contains(v, prereleases=True) for v in installed)
    return in_range and entry.names_cell(Cell())


def _always_refuses(entry: KnownFailure, op: str) -> bool:
    """Whether the entry records that no values come out, on no condition but the op."""
    unconditional = (when.op for when in entry.conditions if when.asks_only("op"))
    no_values = "compare" not in entry.stages or entry.excused_checks == ("missing",)
    return no_values and any(holds(ops, [op]) for ops in unconditional)

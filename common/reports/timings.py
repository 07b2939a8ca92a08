"""Saved benchmarks, as a reader compares them: OpenVINO's time over TensorFlow's."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from common.core.files import read_json
from common.core.measurement import BenchResults, Measurement
from common.core.text import counted
from common.reports import bench, own_files


@dataclass(frozen=True)
class Timed:
    """One op in one cell."""

    op: str
    cell: str
    run: BenchResults | None
    plot: Path | None


def find(places: Iterable[Path], op: str = "*") -> list[Timed]:
    """Each place is a cell's folder, or a folder of cells."""
    patterns = [f"{up}{bench.FOLDER}/{op}.{end}" for up in ("", "*/") for end in ("json", "png")]
    files = {file.resolve() for place in places for each in patterns for file in place.glob(each)}
    files = set(filter(_is_ours, files))
    found = []
    for stem in sorted({file.with_suffix("") for file in files if file.stem.isidentifier()}):
        figures, plot = stem.with_suffix(".json"), stem.with_suffix(".png")
        run = read_json(figures, BenchResults) if figures in files else None
        cell = run.cell if run else stem.parents[1].name
        found.append(Timed(stem.name, cell, run, plot if plot in files else None))
    return found


def _is_ours(file: Path) -> bool:
    """A plot goes with its figures. The first release wrote plots alone, in a cell's folder."""
    figures = file.with_suffix(".json")
    return own_files.is_ours(figures) if figures.exists() else own_files.in_cell_folder(file.parent)


def slowdown(found: Measurement) -> float | None:
    """Above 1 where OpenVINO is the slower. None if it folded the op away."""
    if found.folded or not {"openvino", "tensorflow"} <= found.timings.keys():
        return None
    return found.timings["openvino"].median / found.timings["tensorflow"].median


def about(run: BenchResults) -> str:
    where, threads = run.environment, counted(run.threads, "thread")
    return f"OpenVINO {where.openvino.partition('-')[0]}, {where.device_name}, {threads}"

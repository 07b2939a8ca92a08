"""A benchmark run as tables, and as a plot for each op."""

import io
from collections.abc import Mapping
from pathlib import Path

import msgspec

from common.core.files import write_atomically, write_json
from common.core.measurement import ENGINES, BenchResults, Measurement
from common.reports import own_files

FOLDER = "bench"
NAMES = {"openvino": "OpenVINO", "tensorflow": "TensorFlow", "numpy": "NumPy"}


def steady_state(run: BenchResults, changes: Mapping[str, str]) -> list[list[str]]:
    rows = [["workload", *NAMES.values(), "speed-up", "OpenVINO's rate", "against baseline"]]
    for found in run.measurements:
        times = found.timings
        columns = [
            f"{duration(times[engine].median)} ±{times[engine].spread:.0%}"
            if engine in times
            else "-"
            for engine in ENGINES
        ]
        both = "openvino" in times and "tensorflow" in times
        speed_up = f"{times['tensorflow'].median / times['openvino'].median:.2f}×" if both else "-"
        rate = f"{found.throughput('openvino'):.3g} {found.unit}" if "openvino" in times else "-"
        rate = "folded away" if found.folded else "not timed" if found.problem else rate
        rows.append([found.id, *columns, speed_up, rate, changes.get(found.id, "")])
    return rows if changes else [row[:-1] for row in rows]


def setup(run: BenchResults) -> list[list[str]]:
    prepared = [found for found in run.measurements if found.setup]
    rows = [[found.id, *map(duration, found.setup.values())] for found in prepared]
    return [["workload", "convert", "compile", "first inference"], *rows]


def write(folder: Path, run: BenchResults) -> None:
    """Files for each op, so that timing one op leaves the others' alone."""
    for op in {found.op for found in run.measurements}:
        own = [found for found in run.measurements if found.op == op]
        own_files.require_free(folder / f"{op}.json")
        write_json(folder / f"{op}.json", msgspec.structs.replace(run, measurements=own))
        title = f"{op} on {run.cell}, {run.environment.device_name}, {run.threads} threads"
        if timed := [found for found in own if found.timings]:
            write_atomically(folder / f"{op}.png", _plot(timed, title))


def _plot(timed: list[Measurement], title: str) -> bytes:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 4.5), layout="constrained")
    axes = figure.subplots()
    for number, engine in enumerate(ENGINES):
        own = [m for m in timed if engine in m.timings and not (m.folded and engine == "openvino")]
        for series in sorted({found.series for found in own}):
            points = sorted((m.work, m.throughput(engine)) for m in own if m.series == series)
            style, label = "o-" if series else "x", f"{NAMES[engine]}, {series or 'other shapes'}"
            axes.loglog(*zip(*points, strict=True), style, color=f"C{number}", label=label)
    unit = timed[0].unit
    axes.set_xlabel(f"size: {'bytes' if unit == 'GB/s' else 'floating-point operations'} a call")
    axes.set_ylabel(unit)
    axes.set_title(title, parse_math=False)
    axes.grid(alpha=0.3)
    axes.legend(fontsize="small")
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=100)
    return image.getvalue()


def duration(seconds: float) -> str:
    scale, unit = (1e6, "µs") if seconds < 999e-6 else (1e3, "ms") if seconds < 0.999 else (1, "s")
    return f"{seconds * scale:.3g} {unit}"

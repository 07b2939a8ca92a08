"""Times report.html in Chromium, with 100,000 made-up verdicts on 265 packages and 700 entries.

Usage: python benchmarks/report.py [--cells N] [--rounds N]. It exits 1 if a target is missed.
Each time runs until the screen shows the result, and is the median of the rounds. Beside it is the
CPU time of the page's main thread, which a busy machine changes less.
"""

import argparse
import random
import shutil
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import layercheck  # noqa: F401 (makes `common` importable)
from playwright.sync_api import Browser, CDPSession, sync_playwright

from common.core.cell import ALL_CELLS
from common.core.environment import Environment
from common.core.measurement import ENGINES, BenchResults, Measurement, Timing
from common.core.results import PackageOps, Results
from common.core.verdict import Cause, Example, Finding, Shown, Verdict
from common.known.entries import KnownFailure
from common.reports import bench, html, timings
from common.reports.recorded import Recorded
from common.reports.support import DTYPES

VERDICTS, OPS, PATTERNS, ENTRIES = 100_000, 230, 35, 700
TARGETS = {"open": 2000, "filter": 200}  # milliseconds
MACHINE = Environment("2026.4.1", "2.22.0", "A CPU")
NAMES = [f"op_{n}" for n in range(OPS)] + [f"pattern_{n}" for n in range(PATTERNS)]
TENSOR = (Shown("x", "float32[2, 3]", "[[0.125, -7.5, 3.0], [64.0, nan, 0.5]]"),)
Sample = tuple[float, float]  # milliseconds on the clock, and of CPU

# A view, and then what is typed or chosen in it, one after another.
STEPS: dict[str, list[tuple[str, str | None]]] = {
    "": [("q", "op"), ("q", "op_1"), ("q", ""), ("show", "wrong"), ("show", ""), ("cell", None)],
    "view=cases": [("q", "f"), ("q", "float32 differ"), ("q", "zz"), ("q", ""), ("show", "right")],
    "view=defects": [("q", "kernel"), ("show", "refused"), ("dtype", "int32")],
    "view=op&op=op_7": [("q", "float"), ("show", "wrong"), ("cell", None)],
}
FRAME = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"
# The second frame has the parts of the table that the first found to be in sight.
DRAWN = f"async () => {{ await {FRAME}; await {FRAME}; return performance.now(); }}"
FILTER = f"""async ([name, value]) => {{
    const field = document.forms.filters.elements[name], start = performance.now();
    field.value = value ?? field.options[field.length - 1].value;
    field.dispatchEvent(new Event("input", {{ bubbles: true }}));
    return await ({DRAWN})() - start;
}}"""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cells", type=int, default=4, choices=range(1, len(ALL_CELLS) + 1))
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()
    program = shutil.which("chromium") or shutil.which("google-chrome")
    if not program:
        sys.exit("This needs chromium on PATH.")
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        entries = [entry(number) for number in range(ENTRIES)]
        runs = [run(cell.name, VERDICTS // args.cells, entries) for cell in ALL_CELLS[: args.cells]]
        timings_found, page = timed(Path(scratch)), Path(scratch, "r.html")
        started = time.monotonic()
        page.write_text(html.render(runs, entries, timings_found), encoding="utf-8")
        print(f"write: {time.monotonic() - started:.1f} s, {page.stat().st_size / 1e6:.0f} MB")
        browser = playwright.chromium.launch(executable_path=program)
        times = measure(browser, page, args.rounds)
    missed = False
    for (kind, what), samples in times.items():
        wall, cpu = map(statistics.median, zip(*samples, strict=True))
        over = wall > TARGETS[kind]
        missed |= over
        print(f"{kind} {what}: {wall:.0f} ms, {cpu:.0f} ms of CPU{', over the target' * over}")
    return missed


def measure(browser: Browser, file: Path, rounds: int) -> dict[tuple[str, str], list[Sample]]:
    times = defaultdict(list)
    for _ in range(rounds):
        page = browser.new_page(viewport={"width": 1280, "height": 900})
        devtools = page.context.new_cdp_session(page)
        devtools.send("Performance.enable", {"timeDomain": "threadTicks"})
        page.goto(file.as_uri())
        times["open", "the page"].append((page.evaluate(DRAWN), cpu_time(devtools)))
        for view, steps in STEPS.items():
            page.evaluate("(view) => { location.hash = view; }", view)
            page.evaluate(DRAWN)
            for step, (name, value) in enumerate(steps, 1):
                what = f"#{view}, step {step}, {name} = {'the last' if value is None else value!r}"
                before = cpu_time(devtools)
                wall = page.evaluate(FILTER, [name, value])
                times["filter", what].append((wall, cpu_time(devtools) - before))
        page.close()
    return times


def cpu_time(devtools: CDPSession) -> float:
    metrics = devtools.send("Performance.getMetrics")["metrics"]
    return 1000 * float(next(each["value"] for each in metrics if each["name"] == "ThreadTime"))


def entry(number: int) -> Recorded:
    cause = f"Kernel {number} takes a short cut, which is wrong for some shapes. " * 2
    failure = KnownFailure(
        name=f"cause-{number}", kind="defect", cause=cause, cells=("*",), stage="compare",
        when={"op": f"Op{number % OPS}"}, witness={"x": [1.0], "gives": [2.0]},
    )  # fmt: skip
    return Recorded(failure, "ops", NAMES[number % len(NAMES)])


def run(cell: str, count: int, entries: list[Recorded]) -> Results:
    """Three cases in ten are known, each with a message of its own, and one in 200 is red."""
    rng, cases = random.Random(cell), []
    for number in range(count):
        place, dtype = number % len(NAMES), rng.choice(DTYPES)
        op, chance = NAMES[place], rng.random()
        name = f"{op}-{dtype}-3x{number}x5-mixed_signs-const_y"
        if chance > 0.3:
            cases.append(Verdict(name, op, "passed", dtype=dtype, tolerance_used=chance))
            continue
        known = rng.choice(entries[place :: len(NAMES)]).entry
        message = f"{number} of 99999 values differ, first [0, 1] is {chance}, not {1 - chance}"
        wrong = Finding("compare", "values", message, known=known.name)
        refused = Finding("convert", "error", message * 4, known=known.name)
        found = wrong if len(known.name) % 2 else refused
        verdict = Verdict(
            name, op, "failed" if chance < 0.005 else "known", found.stage,
            message=found.message, findings=(found,), dtype=dtype,
            causes=(Cause(known.name, known.kind, known.cause),),
            rerun=f"layercheck test {op} --case {name}",
            example=Example(known.name, TENSOR, "", TENSOR, TENSOR),
        )  # fmt: skip
        cases.append(verdict)
    subjects = {
        name: PackageOps(f"//{'ops' if n < OPS else 'patterns'}/{name}:test", (f"Op{n % OPS}",))
        for n, name in enumerate(NAMES)
    }
    families = {name: f"family_{n % 18}" for n, name in enumerate(NAMES)}
    return Results(
        cell=cell, environment=MACHINE, families=families, subjects=subjects, cases=cases
    )


def timed(folder: Path) -> list[timings.Timed]:
    """Every op has figures and a plot, which is drawn only once."""
    times = {engine: Timing([1e-3 / n], 0.1, [1e-3 / n]) for n, engine in enumerate(ENGINES, 1)}
    found = [Measurement(f"size-{n}", "op", 10**n, "GB/s", timings=times) for n in range(4, 9)]
    figures = BenchResults(cell="cpu-fp32-new", environment=MACHINE, threads=1, measurements=found)
    bench.write(folder, figures)
    return [timings.Timed(op, figures.cell, figures, folder / "op.png") for op in NAMES[:OPS]]


if __name__ == "__main__":
    sys.exit(main())

"""Can I use this op? The answer of the op's view in report.html, for a terminal."""

import shlex
from collections import Counter
from collections.abc import Iterator, Sequence

from common.core import handover
from common.core.cell import Cell, cell_named
from common.core.results import PackageOps, Results
from common.core.verdict import Verdict
from common.reports import bench, covering, defect_text, support, timings
from common.reports.defects import Defect, Defects
from common.reports.recorded import Recorded, symptom
from common.reports.support import OUTCOMES, Support
from common.reports.terminal import heading, say, show_table, wrap
from common.targets.workspace import Target


def show(
    target: Target,
    only: str | None,
    runs: Sequence[Results],
    defects: Defects,
    timed: Sequence[timings.Timed],
    out_flag: Sequence[str],
) -> None:
    """`only` is the one of the package's TensorFlow ops whose figures are wanted."""
    say(f"{target.op} ({target.family})" + f": {', '.join(target.ops)}" * bool(target.ops))
    _show_support(target, only, runs, defects.entries)
    own, also = defects.bearing_on(target.op, PackageOps(target.label, target.ops))
    say(f"\nKnown failures, the worst first: {len(own) or 'none of its own'}")
    for defect in own:
        say("", *_described(defect, runs))
    if also:
        say(f"\nThese may also bear on it, in any graph that fits them: {len(also)}")
    for defect in also:
        where = f" ({defect.recorded.where})" if defect.recorded else ""
        say(*_wrapped(f"{defect.cause.name}{where}: {defect.cause.cause}", ""))
    for each in timed:
        if each.run:
            title = f"Speed in {each.cell}, on {timings.about(each.run)}"
            show_table(bench.steady_state(each.run, {}), title)
    if not any(case.op == target.op for run in runs for case in run.cases):
        command = shlex.join([*handover.command("test"), target.op, *out_flag])
        say("\nThere are no results for it. To see which types work, first run:")
        say(f"  {command}")


def _show_support(
    target: Target, only: str | None, runs: Sequence[Results], entries: Sequence[Recorded]
) -> None:
    op, subject = target.op, PackageOps(target.label, target.ops)
    own = [(run, [case for case in run.cases if case.op == op]) for run in runs]
    if only and any(case.tf_ops for _, cases in own for case in cases):
        say(f"These figures are of the cases with {only}.")
        own = [(run, [case for case in cases if only in case.tf_ops]) for run, cases in own]
    else:
        only = None
    columns = [(run, support.of(cases)) for run, cases in own if cases]
    if not columns:
        return
    for run, found in columns:
        covering.mark(found, op, subject, covering.in_force(run, entries), only)
    supports = [found for _, found in columns]
    heads = [heading(run) for run, _ in columns]
    for extension, title in enumerate(["", "With our extension"]):
        if any(len(found.rows) > extension for found in supports):
            show_table([["type", *heads], *_rows(supports, bool(extension))], title)
    if needing := [run.cell for run, found in columns if found.needs_extension]:
        say(f"\nIt needs our extension, ops/{op}/extension.py, in {', '.join(needing)}.")
    for run, cases in own:
        if stale := sum(case.stale for case in cases):
            say(f"Stale in {run.title}: {stale} of {len(cases)} verdicts. Run them again.")
        for case in cases:
            if not case.green:
                say(*_wrapped(f"Red in {run.title}: {case.id}: {case.message}", ""))
            for warning in case.warnings:
                say(*_wrapped(f"Warning in {run.title}: {case.id}: {warning}", ""))


def _rows(supports: Sequence[Support], extension: bool) -> Iterator[list[str]]:
    rows = [
        next((row for row in found.rows if row.extension == extension), support.Row(extension))
        for found in supports
    ]
    for dtype in support.dtypes([Support(rows, needs_extension=False)]):
        yield [dtype, *(_square(row, dtype) for row in rows)]
    used = [row.bound_used for row in rows]
    if any(share is not None for share in used):
        yield ["bound used", *("-" if share is None else f"{share:.1%}" for share in used)]


def _square(row: support.Row, dtype: str) -> str:
    counts = row.squares.get(dtype, Counter())
    if names := row.covered.get(dtype):
        return (
            f"{counts['right']}/{counts['right']} agree, but covered by {', '.join(sorted(names))}"
        )
    ran = counts.total() - counts["untested"]
    bad = [each for each in OUTCOMES if counts[each] and each not in ("right", "untested")]
    parts = [f"{counts['right']}/{ran} right", *(f"{counts[o]} {OUTCOMES[o]}" for o in bad)]
    return ", ".join(parts) if ran else "untested"


def _described(defect: Defect, runs: Sequence[Results]) -> Iterator[str]:
    yield f"{defect.key}: {symptom(defect.checks) or 'fails'} ({defect.cause.kind})"
    yield from defect_text.lines(defect, runs)
    if defect.recorded and defect.recorded.asks:
        cell = cell_named(runs[min(defect.witnesses)].cell) if defect.witnesses else None
        start = handover.command("defects")
        yield f"  Script: {defect_text.script_command(defect.recorded, cell or Cell(), start)}"


def explain(case: Verdict, run: Results) -> Iterator[str]:
    """Why a case is known, for one who asked for it by its id."""
    yield f"KNOWN {case.id} in {run.cell}, stage {case.stage}"
    if case.example:
        yield from defect_text.witness_lines(defect_text.of_case(case, run))
    else:
        yield from (line for finding in case.findings for line in _wrapped(str(finding)))
    for cause in case.causes:
        yield from _wrapped(f"{cause.name}: {cause.cause}")


def _wrapped(text: str, indent: str = "  ") -> list[str]:
    return wrap(text, indent, indent + "    " * (indent != "  "))

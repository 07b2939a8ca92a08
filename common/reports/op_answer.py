"""Can I use this op? The answer of the op's view in report.html, for a terminal."""

import shlex
import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from common.core.results import PackageOps, Results
from common.core.verdict import Shown, Verdict
from common.reports import bench, covering, support, timings
from common.reports.defects import Defect, Defects
from common.reports.recorded import Recorded, releases, symptom
from common.reports.support import OUTCOMES, Support
from common.reports.terminal import heading, say, show_table, wrap
from common.targets.workspace import Target


def show(
    target: Target,
    runs: Sequence[Results],
    defects: Defects,
    timed: Sequence[timings.Timed],
    out_flag: Sequence[str],
) -> None:
    say(f"{target.op} ({target.family})" + f": {', '.join(target.ops)}" * bool(target.ops))
    _show_support(target, runs, defects.entries)
    own, also = defects.bearing_on(target.op, PackageOps(target.label, target.ops))
    say(f"\nKnown failures, the worst first: {len(own) or 'none of its own'}")
    for defect in own:
        say("", *_described(defect, target.op, runs))
    if also:
        say(f"\nThese may also bear on it, in any graph that fits them: {len(also)}")
    for defect in also:
        where = f" ({defect.recorded.where})" if defect.recorded else ""
        say(*_wrapped(f"{defect.cause.name}{where}: {defect.cause.cause}", ""))
    for each in timed:
        if each.run:
            title = f"Speed in {each.cell}, on {timings.about(each.run)}"
            show_table(bench.steady_state(each.run, {}), title)
    unanswered = {d.recorded.host for d in own if d.recorded and not d.cases} - {""}
    if not any(case.op == target.op for run in runs for case in run.cases):
        hosts = shlex.join([*sorted({target.op, *unanswered}), *out_flag])
        say("\nThere are no results for it. To add TensorFlow's answers and its types, first run:")
        say(f"  nox -s precommit -- {hosts}")


def _show_support(target: Target, runs: Sequence[Results], entries: Sequence[Recorded]) -> None:
    op, subject = target.op, PackageOps(target.label, target.ops)
    own = [(run, [case for case in run.cases if case.op == op]) for run in runs]
    columns = [(run, support.of(cases)) for run, cases in own if cases]
    if not columns:
        return
    for run, found in columns:
        covering.mark({op: found}, replace(run, subjects={op: subject}), entries)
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


def _described(defect: Defect, op: str, runs: Sequence[Results]) -> Iterator[str]:
    cause, recorded, home = defect.cause, defect.recorded, ""
    if recorded and recorded.package != op:
        home = f", recorded for {recorded.package}" if recorded.package else ", shared"
    yield f"{cause.name}: {symptom(defect.checks) or 'fails'} ({cause.kind}{home})"
    advice = f" To avoid it: {cause.workaround}" if cause.workaround else ""
    yield from _wrapped(cause.cause + advice)
    facts = [
        f"In {recorded.where}." if recorded else None,
        f"Releases: {releases(cause.openvino)}." if cause.openvino else None,
        f"Repair: {recorded.cure}." if recorded and recorded.entry.repair else None,
        cause.link,
    ]
    if line := " ".join(filter(None, facts)):
        yield from _wrapped(line)
    if defect.witnesses:
        number, case = min(defect.witnesses.items())
        yield from _witness(case, f"Witness, on {case.op} in {runs[number].cell}")
        if case.rerun:
            yield f"    {case.rerun}"
    elif recorded and recorded.asks:
        yield from _wrapped(f"Witness, on {recorded.host}: {recorded.asks}")
        if recorded.gives:
            yield from _wrapped(f"OpenVINO:   {recorded.gives}", "    ")


def explain(case: Verdict, cell: str) -> Iterator[str]:
    """Why a case is known, for one who asked for it by its id."""
    yield f"KNOWN {case.id} in {cell}, stage {case.stage}"
    if case.example:
        yield from _witness(case, "Given")
    else:
        yield from (line for finding in case.findings for line in _wrapped(str(finding)))
    for cause in case.causes:
        yield from _wrapped(f"{cause.name}: {cause.cause}")


def _witness(case: Verdict, title: str) -> Iterator[str]:
    assert case.example is not None
    example = case.example
    yield from _wrapped(
        f"{title}: {'; '.join(filter(None, [_some(example.inputs), example.settings]))}"
    )
    yield from _wrapped(f"TensorFlow: {_some(example.tensorflow)}", "    ")
    answer = _some(example.openvino) or textwrap.shorten(case.message, 300, placeholder=" ...")
    yield from _wrapped(f"OpenVINO:   {answer}", "    ")


def _some(tensors: Sequence[Shown]) -> str:
    return "; ".join(f"{each.name} = {each.type} {each.values}" for each in tensors)


def _wrapped(text: str, indent: str = "  ") -> list[str]:
    return wrap(text, indent, indent + "    " * (indent != "  "))

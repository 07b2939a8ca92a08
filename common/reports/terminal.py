"""What a run prints: progress, failures, and the op × cell table."""

import contextlib
import os
import re
import sys
import textwrap
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from common.core.cell import cell_named
from common.core.handover import RUN_FOLDER
from common.core.results import Results
from common.core.text import counted, one_line
from common.core.verdict import STATUSES, Verdict
from common.reports.model_check import ModelCheck

if TYPE_CHECKING:  # rich is slow to import, and a log needs none of it
    from rich.live import Live

WIDTH = 100
FEW_OPS = 20  # a table of more lists only those that need a look
MAX_REASONS = 12  # for skips. A TFLite cell has hundreds, which would bury its failures
FEW_IDS = 8  # of cases with one error


def printable(text: str) -> str:
    """For a page or XML, where a text may have lines and tabs."""
    if text.isprintable():  # nearly always, and ten times as quick
        return text
    return re.sub(r"[^\n\t]+", lambda found: one_line(found[0]), text)


def say(*lines: str) -> None:
    """Each argument is one line, whatever it holds. A newline at its start leaves a blank line."""
    shown = ("\n" * line.startswith("\n") + one_line(line.removeprefix("\n")) for line in lines)
    print("\n".join(shown), flush=True)


def note(line: str) -> None:
    print(one_line(line), file=sys.stderr, flush=True)


def wrap(text: str, first_indent: str, later_indent: str) -> list[str]:
    return textwrap.wrap(
        text,
        WIDTH,
        initial_indent=first_indent,
        subsequent_indent=later_indent,
        break_long_words=False,
        break_on_hyphens=False,
    )


def describe_failure(verdict: Verdict, cell: str) -> str:
    return "\n".join(failure_lines(verdict, cell))


def failure_lines(verdict: Verdict, cell: str) -> list[str]:
    stage = f", stage {verdict.stage}" if verdict.stage and verdict.status != "fixed" else ""
    lines = [f"{verdict.status.upper()} {verdict.id} in {cell}{stage}"]
    if verdict.status == "fixed" or not verdict.findings:
        lines += _quoted(verdict.message)
    for finding in verdict.findings:
        if finding.known:
            lines += _quoted(f"{finding} (known: {finding.known})")
        else:
            details = finding.detail.split("\n") if finding.detail else []
            lines += [*_quoted(str(finding)), *(f"    {line}" for line in details)]
    if verdict.rerun:
        lines.append(f"  rerun: {verdict.rerun}")
    return list(map(one_line, lines))


def _quoted(message: str) -> list[str]:
    """A message may be a whole traceback. The bar shows that its later lines are not ours."""
    first, *later = message.split("\n")
    return [f"  {first}", *(f"  | {line}" for line in later)]


def tally(verdicts: Iterable[Verdict]) -> str:
    cases = list(verdicts)
    counts, warned = Counter(case.status for case in cases), sum(len(c.warnings) for c in cases)
    parts = [f"{counts[status]} {status}" for status in STATUSES if counts[status]]
    text = ", ".join([*parts, counted(warned, "warning")] if warned else parts)
    if better := sum(case.better for case in cases):
        text += f" ({better} better than expected)"
    if stale := sum(case.stale for case in cases):
        return f"{text} ({'all' if stale == len(cases) else stale} stale)"
    return text


def caveats(results: Results) -> list[str]:
    """What a reader must know before trusting a cell's column."""
    used = {case.precision_used for case in results.cases} - {None}
    wider_than_asked = "fp16" in results.cell and "f32" in used
    marks = {
        "emulated": results.environment.emulated,
        f"isa {results.environment.isa}": results.environment.isa is not None,
        "computed in f32": wider_than_asked,
        results.environment.device: "." in results.environment.device,
        f"partial: {_short(results.selection or '')}": results.selection is not None,
        f"shard {results.shard}{' only' * results.lacks_shards}": results.shard is not None,
        f"on {len(results.devices)} kinds of device": len(results.devices) > 1,
        "interrupted": results.interrupted,
        f"stale: {_short(', '.join(results.stale))} changed": bool(results.stale),
        "undated": results.origin.harness is None and not results.interrupted,
    }
    holding = (mark for mark, holds in marks.items() if holds)
    return list(dict.fromkeys([*results.told_apart_by, *holding]))


def state(runs: Sequence[Results], models: Sequence[ModelCheck] = ()) -> str:
    """How the runs stand, in a word or two. They are green only if nothing casts doubt on that."""
    red = sum(not case.green for run in runs for case in run.cases)
    failed = sum(model.status == "failed" for model in models)
    unsure = sum(model.status == "inconclusive" for model in models)
    doubts = {
        f"{red} red": red,
        f"{counted(failed, 'model')} failed": failed,
        f"{counted(unsure, 'model')} inconclusive": unsure,
        "incomplete": any(run.interrupted or run.lacks_shards for run in runs),
        "stale": any(run.stale for run in runs) or any(model.stale for model in models),
    }
    if found := [doubt for doubt, holds in doubts.items() if holds]:
        return ", ".join(found)
    if models and not runs:
        return "green (models only)"
    if not (runs and all(any(case.checked for case in run.cases) for run in runs)):
        unchecked = [run.cell for run in runs if not any(case.checked for case in run.cases)]
        return f"nothing checked in {', '.join(unchecked)}" if runs else "no tests"
    if ops := {op for run in runs for op in unchecked_ops(run)}:
        return f"nothing checked of {counted(len(ops), 'op')}, and no failure in the rest"
    return "green (partial)" if any(run.selection for run in runs) else "green"


def unchecked_ops(run: Results) -> list[str]:
    """Those of which every case was skipped."""
    ran = {case.op for case in run.cases if case.status != "skipped"}
    return sorted({case.op for case in run.cases} - ran)


def unchecked_lines(run: Results) -> list[str]:
    reasons = Counter(case.message for case in run.cases if case.status == "skipped")
    ranked = sorted(reasons.items(), key=lambda item: (-item[1], item[0]))
    lines = [f"skipped: {why} ({counted(count, 'case')})" for why, count in ranked[:MAX_REASONS]]
    if rest := sum(count for _, count in ranked[MAX_REASONS:]):
        lines.append(f"skipped: {counted(rest, 'case')} more, whose reasons are in results.json")
    if ops := unchecked_ops(run):
        lines.append(f"UNCHECKED in {run.cell}, since every case was skipped: {', '.join(ops)}")
    return lines


def by_error(verdicts: Iterable[Verdict]) -> list[list[Verdict]]:
    """Those that stop with the same error go together. A wrong answer is each case's own."""
    groups: dict[object, list[Verdict]] = defaultdict(list)
    for case in verdicts:
        if case.stage == "compare" or case.status != "failed":
            groups[case.id].append(case)
        elif case.checked:
            groups[tuple(found.signature for found in case.findings)].append(case)
        else:
            groups[case.stage, case.message].append(case)
    return list(groups.values())


def few_of(names: Sequence[str]) -> str:
    return ", ".join(names[:FEW_IDS]) + f" and {len(names) - FEW_IDS} more" * (len(names) > FEW_IDS)


def about(run: Results) -> str:
    """When a run was made, from what, and what was selected."""
    where, others, cell = run.environment, len(run.other_runs), cell_named(run.cell)
    litert = f", LiteRT {where.litert}" if cell and cell.frontend.reads_tflite else ""
    return (
        f"made {made(run)}, "
        f"OpenVINO {where.openvino}, TensorFlow {where.tensorflow}{litert}, "
        f"{where.device}: {' and '.join(run.devices)}, tier {run.tier or 'all'}, seed {run.seed}"
        + (f", only {run.selection}" if run.selection else "")
        + (f"; with {counted(others, 'more run')}" if others else "")
        + (f", all from {min(days)} to {max(days)}" if others and (days := dates(run)) else "")
    )


def made(run: Results) -> str:
    return run.origin.made or "at an unknown time"


def dates(results: Results) -> list[str]:
    return [run.origin.made for run in results.runs if run.origin.made]


def source_of(case: Verdict, results: Results) -> str:
    """Which run gave a verdict, and whether it still holds."""
    run = results.run_of(case)
    return "stale: " * case.stale + f"made {made(run)}, seed {run.seed}"


def rediscovery(recorded: int, missed: Collection[str], what: str) -> str:
    listed = f" Missed: {', '.join(sorted(missed))}." if missed else ""
    return f"Rediscovered {recorded - len(missed)} of {recorded} recorded {what}.{listed}"


def model_lines(models: Sequence[ModelCheck]) -> list[str]:
    return [
        f"model {each.model} in {each.cell}: {each.verdict}"
        + f"; {each.summary[:300]}" * bool(each.summary)
        for each in models
    ]


def matrices(runs: Sequence[Results]) -> list[list[list[str]]]:
    """A table of ops and one of families, if each has rows. The last ends with the total."""
    by_op: dict[str, list[list[Verdict]]] = defaultdict(lambda: [[] for _ in runs])
    for column, run in enumerate(runs):
        for case in run.cases:
            by_op[case.op][column].append(case)
    family_of = {op: family for run in runs for op, family in run.families.items()}
    families = defaultdict(list)
    for op in by_op:
        families[family_of.get(op, "other")].append(op)
    few = len(by_op) <= FEW_OPS
    skipped = {op for run in runs for op in unchecked_ops(run)}
    named_below = skipped if len(skipped) > FEW_OPS else set()  # in one line, as for TFLite
    op_rows = [
        _row(op, [op], by_op)
        for op, columns in sorted(by_op.items())
        if few or any(_needs_a_look(cases, op in named_below) for cases in columns)
    ]
    family_rows = [
        _row(f"{family} ({counted(len(ops), 'op')})", ops, by_op)
        for family, ops in sorted(families.items())
        if 1 < len(families) < len(by_op) or not few
    ]
    (family_rows or op_rows).append(["total", *(tally(run.cases) or "-" for run in runs)])
    titled = {"op": op_rows, "family": family_rows}
    return [[[title, *map(heading, runs)], *rows] for title, rows in titled.items() if rows]


def heading(run: Results) -> str:
    """Of a run's column in a table."""
    return "\n".join(map(one_line, [run.cell, *(f"({mark})" for mark in caveats(run))]))


def _needs_a_look(cases: Sequence[Verdict], is_named_below: bool) -> bool:
    unchecked = bool(cases) and not (is_named_below or any(case.checked for case in cases))
    return unchecked or any(case.warnings or not case.green for case in cases)


def _row(title: str, ops: list[str], by_op: Mapping[str, list[list[Verdict]]]) -> list[str]:
    row = [title]
    for column in zip(*(by_op[op] for op in ops), strict=True):
        cases = [case for group in column for case in group]
        cached = bool(cases) and all(case.cached for case in cases)
        unchecked = {case.status for case in cases} == {"skipped"}
        row.append((tally(cases) or "-") + " (unchecked)" * unchecked + " (cached)" * cached)
    return row


def _short(text: str) -> str:
    return text if len(text) <= 40 else f"{text[:37]}..."


def show_table(rows: Sequence[Sequence[str]], title: str = "") -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for head in rows[0]:
        table.add_column(Text(printable(head)))
    for row in rows[1:]:
        texts = [Text(one_line(text)) for text in row]
        for text in texts:
            text.highlight_regex(r"\d+ (failed|fixed)|REGRESSION", "bold red")
            text.highlight_regex(r"\d+ warnings?|\w+ stale\b|unchecked", "yellow")
            text.highlight_regex(r"\d+ passed(?!.* stale\))", "green")
        table.add_row(*texts)
    say(f"\n{title}" if title else "")
    Console(width=None if sys.stdout.isatty() else 220).print(table)


def time_left(done: int, total: int, seconds: float) -> str:
    """`seconds` have passed since the first case ended."""
    if not 1 < done < total:
        return ""
    left = (total - done) * seconds / (done - 1)
    return f"; about {left / 60:.0f} min left" if left >= 100 else f"; about {left:.0f} s left"


class Progress:
    """One line, which rich redraws on a terminal, and which is repeated now and then in a log."""

    def __init__(self, title: str, waiting: str = "collecting, and building references") -> None:
        self.total = 0
        self._title, self._waiting = title, waiting
        self._counts: Counter[str] = Counter()
        self._first = 0.0  # when the first case ended; the start-up before it is not repeated
        self._live: Live | None = None

    def __enter__(self) -> "Progress":
        self._started, self._closing = time.monotonic(), contextlib.ExitStack()
        # A descriptor of its own, since pytest redirects the standard ones while a test runs.
        stream = self._closing.enter_context(os.fdopen(os.dup(2), "w"))
        if stream.isatty():
            self._live = self._closing.enter_context(self._drawing(stream))
        else:
            stop = threading.Event()
            thread = threading.Thread(target=self._log, args=[stream, stop], daemon=True)
            thread.start()
            self._closing.callback(thread.join)
            self._closing.callback(stop.set)
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.close()

    def advance(self, status: str) -> None:
        self._first = self._first or time.monotonic()
        self._counts[status] += 1

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        """Takes the line away while something else is printed."""
        if self._live:
            self._live.stop()
        yield
        if self._live:
            self._live.start()

    def _line(self) -> str:
        counts, now = self._counts.copy(), time.monotonic()
        state = ", ".join(f"{count} {status}" for status, count in sorted(counts.items()))
        done = f"{counts.total()}{f'/{self.total}' if self.total else ''}: {state}"
        done += time_left(counts.total(), self.total, now - self._first)
        return f"{self._title} [{now - self._started:.0f} s] {done if counts else self._waiting}"

    def _drawing(self, stream: TextIO) -> "Live":
        from rich.console import Console
        from rich.live import Live
        from rich.text import Text

        return Live(
            get_renderable=lambda: Text(self._line(), no_wrap=True, overflow="ellipsis"),
            console=Console(file=stream),
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        )

    def _log(self, stream: TextIO, stop: threading.Event) -> None:
        shared = os.environ.get(RUN_FOLDER)
        while not stop.wait(5):
            if not shared:
                print(self._line(), file=stream, flush=True)
            elif Path(shared, "progress").exists():  # Nox holds a session's output back
                with Path(shared, "progress").open("a") as file:
                    print(self._line(), file=file)
            else:  # Nox previews the line on its terminal; when it prints it later, it is erased
                print(self._line(), end="\n\x1b[A\x1b[K", file=stream, flush=True)

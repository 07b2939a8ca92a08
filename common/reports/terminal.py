"""What a run prints: progress, failures, and the op × cell table."""

import os
import re
import sys
import threading
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from common.core.handover import RUN_FOLDER
from common.core.verdict import STATUSES, Results, Verdict


def printable(text: str) -> str:
    """Control characters spelled out, so that they cannot act on a terminal or break XML."""
    unsafe = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]"
    return re.sub(unsafe, lambda found: ascii(found[0])[1:-1], text)


def say(text: str = "") -> None:
    print(printable(text), flush=True)


def note(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


def describe_failure(verdict: Verdict, cell: str) -> str:
    stage = f", stage {verdict.stage}" if verdict.stage and verdict.status != "fixed" else ""
    lines = [f"{verdict.status.upper()} {verdict.id} in {cell}{stage}"]
    if verdict.status == "fixed":
        lines.append(f"  {verdict.message}")
    for finding in verdict.findings:
        if finding.known:
            lines.append(f"  {finding} (known: {finding.known})")
        else:
            lines += [f"  {finding}", *(f"    {line}" for line in finding.detail.splitlines())]
    if verdict.rerun:
        lines.append(f"  rerun: {verdict.rerun}")
    return printable("\n".join(lines))


def tally(verdicts: Iterable[Verdict]) -> str:
    counts = Counter(verdict.status for verdict in verdicts)
    return ", ".join(f"{counts[status]} {status}" for status in STATUSES if counts[status])


def caveats(results: Results) -> list[str]:
    """What a reader must know before trusting a cell's column."""
    used = {case.precision_used for case in results.cases} - {None}
    wider = "fp16" in results.cell and "f32" in used
    marks = {
        "emulated": results.environment.emulated,
        f"isa {results.environment.isa}": results.environment.isa is not None,
        "computed in f32": wider,
        f"shard {results.shard}": results.shard is not None,
        "interrupted": results.interrupted,
    }
    return [mark for mark, holds in marks.items() if holds]


def matrix(runs: Sequence[Results]) -> list[list[str]]:
    """A header row, then a row for each op and one for the total."""
    rows = [["op", *("\n".join([run.cell, *(f"({m})" for m in caveats(run))]) for run in runs)]]
    for op in sorted({case.op for run in runs for case in run.cases}):
        groups = [[case for case in run.cases if case.op == op] for run in runs]
        cached = [" (cached)" if g and all(case.cached for case in g) else "" for g in groups]
        rows.append([op, *((tally(g) or "-") + c for g, c in zip(groups, cached, strict=True))])
    return [*rows, ["total", *(tally(run.cases) or "-" for run in runs)]]


def show_table(rows: Sequence[Sequence[str]], title: str = "") -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for heading in rows[0]:
        table.add_column(Text(printable(heading)))
    for row in rows[1:]:
        texts = [Text(printable(text)) for text in row]
        for text in texts:
            text.highlight_regex(r"\d+ (failed|fixed)|REGRESSION", "bold red")
            text.highlight_regex(r"\d+ passed", "green")
        table.add_row(*texts)
    say(f"\n{title}" if title else "")
    Console(width=None if sys.stdout.isatty() else 220).print(table)


class Progress:
    """One line that is redrawn on a terminal, and repeated now and then in a log."""

    def __init__(self, title: str, waiting: str = "collecting, and building references") -> None:
        self.total = 0
        self._title, self._waiting = title, waiting
        self._counts: Counter[str] = Counter()
        self._stop = threading.Event()

    def __enter__(self) -> "Progress":
        # A descriptor of its own, since pytest redirects the standard ones while a test runs.
        self._stream = os.fdopen(os.dup(2), "w")
        self._started = time.monotonic()
        self._stop.clear()
        self._thread = threading.Thread(target=self._draw, daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        self._thread.join()
        self.clear()
        self._stream.close()

    def advance(self, status: str) -> None:
        self._counts[status] += 1

    def clear(self) -> None:
        if self._stream.isatty():
            print("\r\x1b[K", end="", file=self._stream, flush=True)

    def _draw(self) -> None:
        live, shared = self._stream.isatty(), os.environ.get(RUN_FOLDER)
        while not self._stop.wait(0.2 if live else 5):
            counts = self._counts.copy()
            state = ", ".join(f"{count} {status}" for status, count in sorted(counts.items()))
            done = f"{counts.total()}{f'/{self.total}' if self.total else ''}: {state}"
            seconds = time.monotonic() - self._started
            line = f"{self._title} [{seconds:.0f} s] {done if counts else self._waiting}"
            if live or not shared:
                self.clear()
                print(line, end="" if live else "\n", file=self._stream, flush=True)
            elif Path(shared, "progress").exists():  # Nox holds a session's output back
                with Path(shared, "progress").open("a") as file:
                    print(line, file=file)
            else:  # Nox previews the line on its terminal; when it prints it later, it is erased
                print(line, end="\n\x1b[A\x1b[K", file=self._stream, flush=True)

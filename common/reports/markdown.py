"""Markdown: the summary for a CI job's page, tables and escaping."""

import re
from collections import defaultdict
from collections.abc import Sequence

from common.core.results import Results
from common.core.verdict import Verdict
from common.reports.model_check import ModelCheck
from common.reports.terminal import about, few_of, matrices, printable, state, unchecked_lines

MAX_FAILURES = 50  # GitHub cuts a job's summary off at 1 MiB


def summary(runs: Sequence[Results], models: Sequence[ModelCheck] = ()) -> str:
    red = [(run.title, case) for run in runs for case in run.cases if not case.green]
    parts = [f"## layercheck: {escaped(state(runs, models))}"]
    if runs:
        parts += map(table, matrices(runs))
        parts.append("\n".join(f"- {escaped(line)}" for run in runs for line in _remarks(run)))
    if models:
        rows = [[m.model, m.cell, m.verdict, m.summary[:300]] for m in models]
        parts += ["### Models", table([["model", "cell", "verdict", "what happened"], *rows])]
    if red:
        rows = [
            [_name(case), cell, case.stage or "", case.message[:300], case.rerun or ""]
            for cell, case in red[:MAX_FAILURES]
        ]
        parts += [
            "### Failures",
            table([["case", "cell", "stage", "what happened", "rerun"], *rows]),
        ]
        if len(red) > MAX_FAILURES:
            parts.append(f"report.html has the other {len(red) - MAX_FAILURES}.")
    if rows := _known(runs):
        listing = table([["ops", "kind", "cause", "cases"], *rows])
        title = "Known failures: these fail as recorded, which keeps a run green"
        parts.append(f"<details><summary>{title}</summary>\n\n{listing}\n\n</details>")
    return "\n\n".join(parts) + "\n"


def _remarks(run: Results) -> list[str]:
    better = [case.id for case in run.cases if case.better]
    return [
        f"{run.title}: {about(run)}",
        *unchecked_lines(run),
        *[f"better than expected: {few_of(better)}"] * bool(better),
    ]


def _name(case: Verdict) -> str:
    return case.id + " (stale)" * case.stale


def _known(runs: Sequence[Results]) -> list[list[str]]:
    """A row for each cause, however many ops share it."""
    ops = defaultdict(list)
    for case in (case for run in runs for case in run.cases if case.status == "known"):
        for cause in case.causes:
            ops[cause.kind, cause.cause].append(case.op)
    return sorted([", ".join(sorted(set(own))), *key, str(len(own))] for key, own in ops.items())


def table(rows: Sequence[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(map(escaped, row))} |" for row in rows]
    return "\n".join([lines[0], "|" + "---|" * len(rows[0]), *lines[1:]])


def escaped(text: str) -> str:
    """On one line, with nothing left that Markdown or HTML would act on."""
    special = r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])"
    escaped = re.sub(special, r"\\\g<0>", " ".join(printable(text).split()))
    return escaped.replace("&", "&amp;").replace("<", "&lt;")

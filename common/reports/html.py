"""report.html: one file that works offline. Its script draws the tables from embedded data."""

import base64
from collections.abc import Sequence
from pathlib import Path

import jinja2

from common.core.verdict import STATUSES, Results, Verdict
from common.reports.terminal import about, caveats, describe_failure, printable, state

TEMPLATES = Path(__file__).with_name("templates")


def render(runs: Sequence[Results], plots: Sequence[Path]) -> str:
    names = [run.cell for run in runs]
    cells = [
        {
            "name": printable(run.cell if names.count(run.cell) == 1 else f"{run.cell} #{number}"),
            "caveats": printable(", ".join(caveats(run))),
            "about": printable(about(run)),
        }
        for number, run in enumerate(runs, 1)
    ]
    cases = [_row(case, run, number) for number, run in enumerate(runs) for case in run.cases]
    images = [
        (
            printable(f"{plot.stem} on {plot.parents[1].name}"),
            base64.b64encode(plot.read_bytes()).decode(),
        )
        for plot in plots
    ]
    environment = jinja2.Environment(loader=jinja2.FileSystemLoader(TEMPLATES), autoescape=True)
    data = {"cells": cells, "cases": cases, "statuses": STATUSES, "state": printable(state(runs))}
    return environment.get_template("report.html").render(data=data, images=images)


def _row(case: Verdict, run: Results, cell: int) -> dict[str, object]:
    texts = {
        "id": case.id,
        "op": case.op,
        "dtype": case.dtype,
        "cause": " ".join(cause.cause for cause in case.causes) if case.green else "",
        "message": case.message[:300],
        "detail": describe_failure(case, run.cell) if case.findings or not case.green else "",
        # Any other scheme could run a script when clicked.
        "link": next((c.link for c in case.causes if c.link and c.link.startswith("https://")), ""),
    }
    plain = {"cell": cell, "status": case.status, "stage": case.stage, "used": case.tolerance_used}
    row = {**plain, **{name: printable(text) for name, text in texts.items() if text}}
    return {"id": "", "op": "", **{name: value for name, value in row.items() if value is not None}}

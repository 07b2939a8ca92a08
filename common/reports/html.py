"""report.html: one file that works offline. Every figure is worked out here; its scripts draw."""

import base64
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import jinja2
import msgspec

from common.core.results import PackageOps, Results
from common.core.terms import holds
from common.core.verdict import Verdict
from common.reports import bench, covering, support, timings
from common.reports.defects import Defect, Defects, is_pattern
from common.reports.model_check import ModelCheck
from common.reports.recorded import Recorded, releases, symptom
from common.reports.terminal import (
    about,
    caveats,
    describe_failure,
    printable,
    source_of,
    state,
    tally,
)

TEMPLATES = Path(__file__).with_name("templates")
MAX_MESSAGE = 600  # letters; a red case has the whole in its detail

Data = dict[str, Any]


def render(
    runs: Sequence[Results],
    entries: Sequence[Recorded] = (),
    timed: Sequence[timings.Timed] = (),
    models: Sequence[ModelCheck] = (),
) -> str:
    defects = Defects(entries, runs)
    supports = [support.by_op(run) for run in runs]
    for run, by_op in zip(runs, supports, strict=True):
        covering.mark(by_op, run, entries)
    data = {
        "state": state(runs, models),
        "outcomes": list(support.OUTCOMES.items()),
        "dtypes": support.dtypes(each for by_op in supports for each in by_op.values()),
        "cells": [
            _cell(name, run, by_op)
            for name, run, by_op in zip(_names(runs), runs, supports, strict=True)
        ],
        "ops": _ops(runs, timed, defects),
        "defects": [_defect(defect, runs) for defect in defects.ranked],
        "timed": [_timed(each) for each in timed],
        "models": [_model(each) for each in models],
    }
    environment = jinja2.Environment(loader=jinja2.FileSystemLoader(TEMPLATES), autoescape=True)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    data = _printable(msgspec.to_builtins(data)) | _cases(runs, defects)
    return environment.get_template("report.html").render(data=data)


def _names(runs: Sequence[Results]) -> list[str]:
    counts = Counter(run.title for run in runs)
    return [run.title + f" #{n}" * (counts[run.title] > 1) for n, run in enumerate(runs, 1)]


def _cell(name: str, run: Results, by_op: Mapping[str, support.Support]) -> Data:
    return {
        "name": name,
        "caveats": ", ".join(mark for mark in caveats(run) if mark not in run.told_apart_by),
        "about": about(run),
        "release": run.environment.release,
        "tally": tally(run.cases),
        "tier": run.tier,
        "stale": sorted({(c.op, c.dtype or support.NO_DTYPE) for c in run.cases if c.stale}),
        "support": [(op, [*map(_row, s.rows)], s.needs_extension) for op, s in by_op.items()],
    }


def _row(row: support.Row) -> Data:
    squares = [
        (dtype, dict(counts), dtype in row.red, row.never_right(dtype))
        for dtype, counts in row.squares.items()
    ]
    return {
        "extension": row.extension,
        "squares": squares,
        "covered": [(dtype, sorted(names)) for dtype, names in row.covered.items()],
        "warnings": row.warnings,
        "used": row.bound_used,
        "usedBy": row.bound_case,
    }


def _ops(runs: Sequence[Results], timed: Sequence[timings.Timed], defects: Defects) -> list[Data]:
    found = []
    families = {op: family for run in runs for op, family in run.families.items()}
    subjects = {op: subject for run in runs for op, subject in run.subjects.items()}
    names = {case.op for run in runs for case in run.cases} | {each.op for each in timed}
    for name in sorted(names):
        subject = subjects.get(name, PackageOps(""))
        own, also = defects.bearing_on(name, subject)
        found.append(
            {
                "name": name,
                "family": families.get(name, "other"),
                "covers": subject.ops,
                "pattern": is_pattern(subject),
                "own": [defects.numbers[defect] for defect in own],
                "also": [defects.numbers[defect] for defect in also],
            }
        )
    return found


def _defect(defect: Defect, runs: Sequence[Results]) -> Data:
    cause, recorded, link = defect.cause, defect.recorded, defect.cause.link or ""
    cells = "|".join(recorded.entry.cells) if recorded else "*"
    return {
        "name": cause.name,
        "home": recorded.package or recorded.root if recorded else min(defect.ops, default=""),
        "kind": cause.kind,
        "cause": cause.cause,
        "workaround": cause.workaround,
        "link": link if link.startswith("https://") else None,  # another scheme could run a script
        "releases": cause.openvino and releases(cause.openvino),
        "outcome": defect.outcome,
        "symptom": symptom(defect.checks),
        "cells": [number for number, run in enumerate(runs) if holds(cells, [run.cell])],
        "seen": [(*place, count) for place, count in defect.cases.items()],
        "witnesses": [_witness(number, case) for number, case in defect.witnesses.items()],
        "recorded": recorded
        and {key: getattr(recorded, key) for key in ("where", "host", "asks", "gives", "cure")},
    }


def _witness(cell: int, case: Verdict) -> Data:
    message = case.message[:MAX_MESSAGE]
    about = {"cell": cell, "op": case.op, "message": message, "rerun": case.rerun}
    return about | {"example": case.example}


def _model(check: ModelCheck) -> Data:
    added = {"title": check.model, "replays": check.replays, "stale": check.stale}
    return {**check.stored, **added, "said": check.said}


def _timed(timed: timings.Timed) -> Data:
    run = timed.run
    return {
        "op": timed.op,
        "cell": timed.cell,
        "about": timings.about(run) if run else "",
        "table": bench.steady_state(run, {}) if run else [],
        "slowdowns": [timings.slowdown(found) for found in run.measurements] if run else [],
        "plot": timed.plot and base64.b64encode(timed.plot.read_bytes()).decode(),
    }


def _cases(runs: Sequence[Results], defects: Defects) -> Data:
    """The worst first. Each text is stored once, to keep the page small and its search quick."""
    texts: dict[str, int] = {"": 0}
    harm = {outcome: place for place, outcome in enumerate(support.OUTCOMES)}
    rows = []
    for cell, run in enumerate(runs):
        for case in run.cases:
            outcome = support.outcome(case)
            places = [texts.setdefault(text, len(texts)) for text in _texts(case, outcome, run)]
            used = None if case.tolerance_used is None else round(case.tolerance_used, 4)
            causes = [defects.numbers[defect] for defect in defects.of(case)]
            rows.append(((case.green, harm[outcome]), [cell, used, causes, *places]))
    rows.sort(key=lambda row: row[0])
    return {"texts": [printable(text) for text in texts], "cases": [row for _, row in rows]}


def _texts(case: Verdict, outcome: support.Conduct, run: Results) -> list[str]:
    """In the order of TEXTS in report.data.js."""
    detail = ""
    if not case.green:
        detail = describe_failure(msgspec.structs.replace(case, rerun=None), run.cell)
        detail += f"\n  saved in: {run.folder or run.cell}/{case.folder}" if case.folder else ""
    # Commands that differ only in the id are stored once, as what goes before it and after.
    before, _, after = (case.rerun or "").rpartition(case.id or "\0")
    command = [before, after] if before else ["", case.rerun or ""]
    return [
        case.id,
        case.op,
        case.dtype or support.NO_DTYPE,
        outcome,
        case.status,
        case.stage or "",
        "extension" if support.uses_extension(case) else "",
        case.message[:MAX_MESSAGE],
        detail,
        "\n".join(case.warnings),
        source_of(case, run),
        *command,
    ]


def _printable(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _printable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_printable(item) for item in value]
    return printable(value) if isinstance(value, str) else value

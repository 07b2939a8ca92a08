"""report.html: one file that works offline. Every figure is worked out here; its scripts draw."""

import base64
import shlex
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import jinja2
import msgspec

from common.core import handover
from common.core.cell import Cell, cell_named
from common.core.environment import UNKNOWN_ENVIRONMENT
from common.core.results import PackageOps, Results
from common.core.verdict import Verdict
from common.reports import bench, covering, defect_text, op_names, support, timings
from common.reports.defects import Defect, Defects, is_pattern
from common.reports.model_check import ModelCheck
from common.reports.recorded import Recorded, symptom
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
    ops_folder: Path = op_names.SHIPPED,
) -> str:
    defects = Defects(entries, runs)
    supports = [support.by_op(run) for run in runs]
    data = {
        "state": state(runs, models),
        "outcomes": list(support.OUTCOMES.items()),
        "dtypes": support.dtypes(each for by_op in supports for each in by_op.values()),
        "cells": [
            _cell(name, run, by_op, entries)
            for name, run, by_op in zip(_names(runs), runs, supports, strict=True)
        ],
        "ops": _ops(runs, timed, defects),
        "names": op_names.gather(ops_folder, runs),
        "commands": {n: shlex.join(handover.command(n)) for n in ("test", "bench", "model")},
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


def _cell(
    name: str, run: Results, by_op: Mapping[str, support.Support], entries: Sequence[Recorded]
) -> Data:
    cell = cell_named(run.cell)
    # The page gives what is stale in full, where a table's heading cuts it short.
    marks = caveats(msgspec.structs.replace(run, stale=())) + ["stale"] * bool(run.stale)
    live, parts = covering.in_force(run, entries), support.by_tensorflow_op(run)

    def figures(package: str, found: support.Support, only: str | None = None) -> Data:
        covering.mark(found, package, run.subjects.get(package, PackageOps("")), live, only)
        return {"rows": [*map(_row, found.rows)], "needsExtension": found.needs_extension}

    return {
        "name": name,
        "flags": shlex.join(defect_text.unusual_flags(cell or Cell())),
        "usualFrontend": cell is not None and cell.frontend == Cell().frontend,
        "caveats": ", ".join(mark for mark in marks if mark not in run.told_apart_by),
        "about": about(run),
        "release": run.environment.release,
        "tally": tally(run.cases),
        "tier": run.tier,
        "changed": run.stale,
        "stale": sorted({(c.op, c.dtype or support.NO_DTYPE) for c in run.cases if c.stale}),
        "support": [
            (
                package,
                figures(package, whole),
                [(op, figures(package, part, op)) for op, part in parts[package].items()],
            )
            for package, whole in by_op.items()
        ],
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
    cause, link = defect.cause, defect.cause.link or ""
    return {
        "name": cause.name,
        "key": defect.key,
        "causeKey": defect.cause_key,
        "kind": cause.kind,
        "cause": cause.cause,
        "workaround": cause.workaround,
        "link": link if link.startswith("https://") else None,  # another scheme could run a script
        "outcome": defect.outcome,
        "symptom": symptom(defect.checks),
        "facts": defect_text.facts(defect),
        "live": [number for number, run in enumerate(runs) if defect.is_live(number, run)],
        "seen": [(*place, count) for place, count in defect.cases.items()],
        "witnesses": [
            (number, _witness(defect_text.of_case(case, runs[number])), case.rerun)
            for number, case in defect.witnesses.items()
        ],
        **(_entry(defect.recorded, runs) if defect.recorded else {}),
    }


def _entry(recorded: Recorded, runs: Sequence[Results]) -> Data:
    witness, start = defect_text.as_recorded(recorded), handover.command("defects")
    cells = [cell_named(run.cell) or Cell() for run in runs] or [Cell()]
    return {
        "component": recorded.entry.component,
        "cured": "yes" if recorded.entry.repair else "no",
        "liveAsUsual": recorded.is_live(Cell(), UNKNOWN_ENVIRONMENT),  # for a page with no runs
        "tfOps": sorted(recorded.named_ops),
        "refuses": sorted(recorded.untranslated_ops),
        "data": recorded.witnessed.data if recorded.witnessed else (),
        "witness": witness and _witness(witness),
        "scripts": [defect_text.script_command(recorded, c, start) for c in cells if witness],
    }


def _witness(text: defect_text.WitnessText) -> Data:
    return {"source": text.source, "rows": text.rows}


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
        " ".join(case.tf_ops),
        *command,
    ]


def _printable(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _printable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_printable(item) for item in value]
    return printable(value) if isinstance(value, str) else value

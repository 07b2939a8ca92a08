"""The page of known failures, in Markdown."""

from collections.abc import Mapping, Sequence

from common.core.known import KnownFailure
from common.reports.markdown import table

SHARED = "Causes that cross ops"


def page(by_op: Mapping[str, Sequence[KnownFailure]]) -> str:
    parts = [
        "# Known failures",
        "Generated from the `known_failures.toml` files by\n"
        "`layercheck query --known-failures > docs/known-failures.md`.\n"
        "A *defect* is a wrong answer, a crash, or the refusal of a valid graph by a rule that is\n"
        "meant to take it. A *limitation* is something that OpenVINO does not set out to do.",
    ]
    for op, entries in by_op.items():
        if entries:
            heading = ["name", "kind", "symptom", "cause", "cells", "OpenVINO"]
            parts += [f"## {op}", table([heading, *map(_row, entries)])]
    return "\n\n".join(parts) + "\n"


def _row(entry: KnownFailure) -> list[str]:
    marks = {
        "GPU only when emulated": entry.emulated,
        f"when computed in {entry.computed_in}": entry.computed_in,
        f"with {entry.kernels} kernels": entry.kernels != "*",
        "intermittent": entry.intermittent,
    }
    cells = ", ".join([*entry.cells, *(mark for mark, holds in marks.items() if holds)])
    workaround = entry.workaround and f"To avoid it: {entry.workaround}"
    cause = " ".join(filter(None, [entry.cause, workaround, entry.link]))
    return [entry.name, entry.kind, _symptom(entry), cause, cells, entry.openvino]


def _symptom(entry: KnownFailure) -> str:
    words = {"error": "refused", "crash": "crash", "timeout": "hang", "missing": "output missing"}
    return ", ".join(words.get(check, f"wrong {check}") for check in entry.excused_checks)

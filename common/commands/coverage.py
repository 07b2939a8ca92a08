"""`layercheck query --coverage`: the ops that OpenVINO translates, against those with a package."""

import tempfile
import textwrap
from pathlib import Path

from common.core import known
from common.core.cell import Cell
from common.core.errors import MachineError
from common.core.facts import holds
from common.engines.pipeline import require_frontend
from common.engines.translated import translated_ops
from common.engines.worker import StageFailedError
from common.reports.terminal import say
from common.targets.workspace import covered_ops


def show(ops_folder: Path) -> None:
    require_frontend("new")
    try:
        with tempfile.TemporaryDirectory(prefix="layercheck-") as scratch:
            translated = translated_ops(Path(scratch))
    except StageFailedError as failure:
        raise MachineError(f"Cannot list TensorFlow's ops: {failure}. Install it.") from None
    covered = translated & covered_ops(ops_folder).keys()
    refusals = [entry for entry in known.load_under(ops_folder) if entry.names_cell(Cell())]
    refused = {op for op in covered if any(_always_refuses(entry, op) for entry in refusals)}
    say(
        f"OpenVINO translates {len(translated)} TensorFlow ops. Packages cover {len(covered)}: "
        f"values are compared for {len(covered - refused)}, and it always refuses {len(refused)}."
    )
    for heading, ops in [("Always refused", refused), ("Not covered", translated - covered)]:
        if ops:
            say(f"\n{heading} ({len(ops)}):")
            say(
                textwrap.fill(
                    " ".join(sorted(ops)), 100, initial_indent="  ", subsequent_indent="  "
                )
            )


def _always_refuses(entry: known.KnownFailure, op: str) -> bool:
    """Whether the entry records a failure before any comparison, on no condition but the op."""
    unconditional = (when["op"] for when in entry.conditions if when.keys() == {"op"})
    return "compare" not in entry.stages and any(holds(ops, [op]) for ops in unconditional)

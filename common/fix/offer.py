"""Whether `fix` would help a model that has been checked, and the command that runs it."""

import json
import os
import shlex
from collections.abc import Sequence
from pathlib import Path

from common.core import handover
from common.core.frontend import Frontend
from common.fix.pieces import repairs_for
from common.model import causes
from common.model.quantised.price_verdict import OTHER_MODEL, OUT_OF_RANGE
from common.model.result import Result

# The flags of `model` that mean nothing to `fix`, each with the number of values that it takes.
_DROPPED = {"--ir": 1, "--search-minutes": 1, "--no-search": 0, "--time": 0}


def would_help(result: Result, frontend: Frontend) -> bool:
    """With no culprit, the fault is in the weights, the IR or the freezing: `fix` may cure it."""
    if not frontend.has_repairs:
        return False
    named = {entry.name for entry in causes.entries() if entry.repair and not frontend.reads_tflite}

    def has_repair(op: str) -> bool:
        return bool(repairs_for("", op))

    if any(form.too_coarse in (OUT_OF_RANGE, OTHER_MODEL) for form in result.forms):
        return False
    if result.quantisation and result.status == "failed":
        return True
    if result.status != "failed":
        return bool(result.harms) or any(has_repair(hazard.op) for hazard in result.hazards)
    if any(form.too_coarse and form.computed != "f32" for form in result.forms):
        return False
    outside = result.cut.outside if result.cut else []
    return all(map(has_repair, result.untranslated * frontend.reads_tflite)) and all(
        len(culprit.nodes) > 1  # for a fence
        or culprit.folder is None  # lost state
        or culprit.known in named
        or any(map(has_repair, culprit.ops))
        or any(node in outside for node in culprit.nodes)
        for culprit in result.culprits
    )


def command(typed: Sequence[str], model: str, keeps_ir: bool = False) -> str:
    """`typed` are the arguments that `model` was given. `fix` takes only a quantised IR."""
    words, kept = iter(typed), []
    for word in words:
        flag, equals, _ = word.partition("=")
        if flag not in _DROPPED or (keeps_ir and flag == "--ir"):
            kept.append(word)
        elif _DROPPED[flag] and not equals:
            next(words)
    start = json.loads(os.environ.get(handover.COMMAND, '["layercheck", "fix"]'))
    return shlex.join([*start, *kept, "--to", f"{Path(model).stem.lstrip('-')}_fixed.xml"])

"""Whether `fix` would help a model that has been checked, and the command that runs it."""

import json
import os
import shlex
from collections.abc import Sequence
from pathlib import Path

from common.core import handover
from common.fix.pieces import packages_of
from common.known.repairs import repairs_in
from common.model import causes
from common.model.result import Result

# The flags of `model` that mean nothing to `fix`, each with the number of values that it takes.
_DROPPED = {"--ir": 1, "--search-minutes": 1, "--no-search": 0, "--time": 0}


def would_help(result: Result) -> bool:
    """With no culprit, the fault is in the weights, the IR or the freezing: `fix` may cure it."""
    named = {entry.name for entry in causes.entries() if entry.repair}

    def has_repair(op: str) -> bool:
        return any(repairs_in(folder) for folder in packages_of(op))

    if result.status != "failed":
        return bool(result.harms) or any(has_repair(hazard.op) for hazard in result.hazards)
    if any(form.too_coarse and form.computed != "f32" for form in result.forms):
        return False
    outside = result.cut.outside if result.cut else []
    return all(
        len(culprit.nodes) > 1  # for a fence
        or culprit.folder is None  # lost state
        or culprit.known in named
        or any(map(has_repair, culprit.ops))
        or any(node in outside for node in culprit.nodes)
        for culprit in result.culprits
    )


def command(typed: Sequence[str], model: str) -> str:
    """`typed` are the arguments that `model` was given."""
    words, kept = iter(typed), []
    for word in words:
        flag, equals, _ = word.partition("=")
        if flag not in _DROPPED:
            kept.append(word)
        elif _DROPPED[flag] and not equals:
            next(words)
    start = json.loads(os.environ.get(handover.COMMAND, '["layercheck", "fix"]'))
    return shlex.join([*start, *kept, "--to", f"{Path(model).stem.lstrip('-')}_fixed.xml"])

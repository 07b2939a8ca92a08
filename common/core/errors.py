"""Exit codes, and the errors that are shown as a message instead of a traceback."""

import difflib
import enum
from collections.abc import Iterable


class Exit(enum.IntEnum):
    """The codes are Bazel's."""

    PASSED = 0
    BUILD = 1
    USAGE = 2
    FAILED = 3
    NOTHING_SELECTED = 4
    INTERRUPTED = 8
    ENVIRONMENT = 36


class LayercheckError(Exception):
    """Its message names the cause and the fix."""

    code: Exit


class BuildError(LayercheckError):
    code = Exit.BUILD


class InternalError(BuildError):
    """A fault in layercheck's own code or an op's, met while OpenVINO was at work."""

    OPENING = "layercheck's or the op's own code failed, which says nothing of OpenVINO:"


class InexpressibleError(LayercheckError):
    """TFLite has no file for a graph, or cannot run the one that it has."""

    code = Exit.USAGE


class UsageError(LayercheckError):
    code = Exit.USAGE


class NothingSelectedError(LayercheckError):
    code = Exit.NOTHING_SELECTED


class MachineError(LayercheckError):
    code = Exit.ENVIRONMENT


class LayerTestWarning(UserWarning):
    """Something in an upstream-style file that makes it check less than it seems to."""


def suggest(typed: str, choices: Iterable[str], listing: str = "") -> str:
    """The nearest choice as a question, or else all of them. `listing` stands in for very many."""
    names = sorted(set(choices))
    folded = {name.lower(): name for name in names}
    if nearest := difflib.get_close_matches(typed.lower(), folded, n=1, cutoff=0.7):
        return f"Did you mean {folded[nearest[0]]}?"
    return listing if listing and len(names) > 20 else f"Choose from: {', '.join(names)}."

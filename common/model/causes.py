"""Which known failures fit a failing piece of a model."""

import functools
from collections.abc import Iterator

import msgspec
import numpy as np
from packaging.specifiers import SpecifierSet

from common.core.errors import LayercheckError
from common.engines.outcome import Outcome
from common.engines.worker import StageFailedError
from common.known.entries import KnownFailure, load_all
from common.known.matcher import Matcher, excuses
from common.model.engines import Engines
from common.model.pieces import FailingPiece
from common.model.protocol import ReadFacts
from common.reports.terminal import note
from common.targets.workspace import find_ops_folder


@functools.cache
def entries() -> list[KnownFailure]:
    try:
        return load_all(find_ops_folder())
    except LayercheckError as error:  # the verdict does not depend on them
        note(f"warning: no cause can be named. {error}")
        return []


def fitting(engines: Engines, failure: FailingPiece) -> Iterator[KnownFailure]:
    """First those that go by the values, which say most about why this data goes wrong."""
    try:
        facts = engines.ask(ReadFacts(failure.subject))
    except StageFailedError:
        return
    outcome = failure.outcome
    covering = (match.entry for match in Matcher(entries()).covering(facts))
    for entry in sorted(covering, key=lambda entry: not _goes_by_values(entry)):
        # An entry's outputs and predictions are written for its op's own cases.
        general = msgspec.structs.replace(entry, outputs=(), predicts=None)
        if (
            entry.holds_in(outcome.cell, outcome.environment)
            and any(excuses(general, found) for found in outcome.verdict.findings)
            and (not entry.predicts or _could_predict(entry, outcome))
        ):
            yield entry


def fixed_in(entry: KnownFailure) -> str | None:
    return next((s.version for s in SpecifierSet(entry.openvino) if s.operator == "<"), None)


def _keys(entry: KnownFailure) -> set[str]:
    whens = (each for when in entry.conditions for each in when.with_neighbours())
    return {key.rpartition(".")[2] for when in whens for key in when.facts}


def _goes_by_values(entry: KnownFailure) -> bool:
    return bool(_keys(entry) & {"values", "min", "max"})


def _could_predict(entry: KnownFailure, outcome: Outcome) -> bool:
    """An entry that leans on its prediction would otherwise take any fault of its op."""
    if _keys(entry) - {"op", "dtype"}:
        return True
    for name, actual in outcome.actual.items():
        expected = outcome.reference.expected[name]
        if actual.dtype.kind in "iu" and actual.shape == expected.shape:  # has it saturated?
            wrong, limits = actual[actual != expected], np.iinfo(actual.dtype)
            if wrong.size and np.isin(wrong, [limits.min, limits.max]).all():
                return True
    return False

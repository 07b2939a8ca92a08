"""Which known failure fits a failing piece of a model."""

import functools
import shutil

from packaging.specifiers import SpecifierSet

from common.core.errors import BuildError, LayercheckError
from common.core.reference import Reference
from common.engines.worker import StageFailedError
from common.judge.compare import compare_reference
from common.known.entries import KnownFailure, load_all
from common.known.matcher import Match, Matcher
from common.model.engines import Engines
from common.model.pieces import FailingPiece
from common.model.protocol import ExplainPiece
from common.reports.terminal import note
from common.targets.workspace import find_ops_folder


@functools.cache
def entries() -> list[KnownFailure]:
    try:
        return load_all(find_ops_folder())
    except LayercheckError as error:  # the verdict does not depend on them
        note(f"warning: no cause can be named. {error}")
        return []


def best_match(engines: Engines, failure: FailingPiece) -> Match | None:
    outcome, folder = failure.outcome, engines.folder()
    holding = [entry for entry in entries() if entry.holds_in(outcome.cell, outcome.environment)]
    try:
        outcome.reference.save(folder)
        engines.ask(ExplainPiece(failure.subject, str(folder)))
        reference = Reference.load(folder)
        findings = [*outcome.verdict.findings]
        if reference.predictions and outcome.arithmetic:
            again = compare_reference(reference, outcome.actual, outcome.arithmetic).findings
            findings += [found for found in again if found.predicted_by]
        return next(iter(Matcher(holding).explaining(reference.manifest, findings)), None)
    except (StageFailedError, BuildError) as error:
        note(f"warning: no cause can be named. {error}")
        return None
    finally:
        shutil.rmtree(folder)


def fixed_in(entry: KnownFailure) -> str | None:
    return next((s.version for s in SpecifierSet(entry.openvino) if s.operator == "<"), None)

"""A cause that reaches outside its memory can stop a run in any way, and at any later stage."""

import msgspec

from common.core.verdict import Verdict
from common.known.entries import KnownFailure
from common.known.matcher import STAGES, judge


def excuse_any_stop(verdict: Verdict, entry: KnownFailure) -> Verdict:
    """For a case that this entry has stopped before. Wrong answers get no further excuse."""
    if verdict.green:
        return verdict
    first = min(map(STAGES.index, entry.stages))
    widened = msgspec.structs.replace(
        entry,
        stage=STAGES[first : STAGES.index("compare")],
        checks=("error", "crash", "timeout"),
        error=".+",
    )
    excused = judge(verdict, [widened])
    return excused if excused.status == "known" else verdict

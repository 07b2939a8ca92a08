"""How much harm a known failure does, by its entry and its witness, and never by a run.

Whatever makes it easier to notice, or harder to meet, adds points. The fewest points come first.
docs/defects.md gives the same rules in words.
"""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import msgspec

from common.core import layout
from common.core.files import SCHEMA, read_toml
from common.core.terms import COMPARISON, holds, spell
from common.core.verdict import Check
from common.known.conditions import When
from common.reports.recorded import Recorded

_FOR_A_SYMPTOM: dict[Check, int] = {
    "values": 0, "shape": 0, "crash": 1, "timeout": 1, "dtype": 3, "missing": 3, "error": 6,
}  # fmt: skip
_FOR_A_CORNER = 4
_FOR_USE = {"ops of most models": 0, "ops of some models": 2, "a rare op": 5}
_MAX_FOR_CONDITIONS = 4

_EMPTY, _EXTREME, _RARE_TYPE = "empty tensors", "extreme values", "a rare type"
_USUAL_TYPES = ("float32", "int32", "int64", "bool")
_CORNERS_OF_DATA = {
    _EMPTY: {"empty"},
    "NaN or infinity": {"nan", "inf"},
    _EXTREME: {"huge", "tiny", "denormal", "negative_zero"},
    "an unknown rank": {"unranked"},
    _RARE_TYPE: {
        "bfloat16", "float16", "float64", "int8", "int16", "uint8", "uint16", "uint32", "uint64",
        "string",
    },
}  # fmt: skip
_FAR_FROM_ZERO = 16  # a `when` that asks for values beyond this is about an op's far end
# Nearly every model meets a condition on one of these somewhere, so they add no points.
_USUAL_FACTS = ("op", "dtype", "const", "fed", "used", "dynamic", "rank", "padding", "keep_dims")


class _RankingFile(msgspec.Struct, forbid_unknown_fields=True):
    in_most_models: str  # these three are names, with spaces between them
    in_some_models: str
    rare_settings: str
    corners: dict[str, str]  # by an entry's key
    schema: int = SCHEMA


@dataclass(frozen=True)
class HarmScore:
    points: int
    needs: str  # what it takes to meet it, for a reader


def harm(recorded: Recorded) -> HarmScore:
    """That of the easiest of its `when`s."""
    entry, use = recorded.entry, _use(recorded)
    points = by_symptom(entry.excused_checks).points + _FOR_USE[use]
    # A witness is the smallest case that fails, so it has such data only if the fault needs it.
    data = set(recorded.witnessed.data if recorded.witnessed else ())
    always = {corner for corner, words in _CORNERS_OF_DATA.items() if data & words}
    always |= {labels().corners[entry.key]} if entry.key in labels().corners else set()

    def through(when: When) -> HarmScore:
        corners = sorted(always | set(_corners(when)))
        more = _FOR_A_CORNER * len(corners) + min(_count_conditions(when), _MAX_FOR_CONDITIONS)
        return HarmScore(points + more, ", ".join([*(corners or ["ordinary data"]), use]))

    return min(map(through, entry.conditions), key=lambda found: found.points)


def by_symptom(checks: Sequence[Check]) -> HarmScore:
    """All that can be said of a cause whose entry is not at hand."""
    return HarmScore(min((_FOR_A_SYMPTOM[check] for check in checks), default=0), "")


@functools.cache
def labels() -> _RankingFile:
    return read_toml(layout.INSTALL_ROOT / layout.OPS / "ranking.toml", _RankingFile)


def _use(recorded: Recorded) -> str:
    """By the rarest op of its witness. One whose graph is not known counts as rare."""
    most, some, rare = _FOR_USE
    if recorded.witnessed is None:
        return rare
    ops = set(recorded.witnessed.ops) - set(labels().in_most_models.split())
    return rare if ops - set(labels().in_some_models.split()) else some if ops else most


def _corners(when: When) -> Iterator[str]:
    for key, wanted in (fact for node in when.with_neighbours() for fact in node.facts.items()):
        trait = key.rpartition(".")[2]
        if trait == "dtype" and not any(holds(wanted, [dtype]) for dtype in _USUAL_TYPES):
            yield _RARE_TYPE
        elif trait == "empty" and wanted:
            yield _EMPTY
        elif trait == "widened" and wanted:
            yield "a constant that adds axes"
        elif trait in ("min", "max") and _is_far_from_zero(spell(wanted)):
            yield _EXTREME
        elif trait == "values" and wanted in ("zero", "half"):
            yield "exact zeros or halves"
        elif key.partition(".")[0] in labels().rare_settings.split():
            yield "a rare setting"


def _is_far_from_zero(wanted: str) -> bool:
    limit = COMPARISON.fullmatch(wanted.split()[0].partition("|")[0])
    return bool(limit and abs(float(limit[2])) >= _FAR_FROM_ZERO and not holds(wanted, ["0"]))


def _count_conditions(when: When) -> int:
    """A neighbour counts as one, beside its own conditions."""
    own = sum(key.rpartition(".")[2] not in _USUAL_FACTS for key in when.facts)
    others = sum(1 + _count_conditions(each) for each in when.neighbours.values())
    return own + bool(when.predicate) + others

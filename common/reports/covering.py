"""The known failures that cover an op on a type, whether or not a case of the run showed them."""

from collections.abc import Mapping, Sequence
from typing import Any

from common.core import layout
from common.core.cell import cell_named
from common.core.results import PackageOps, Results
from common.core.terms import holds, spell
from common.known import vocabulary
from common.known.entries import KnownFailure
from common.reports.defects import is_pattern
from common.reports.recorded import Recorded
from common.reports.support import NO_DTYPE, Support

_FLOATS = "*float*|complex*"
# The types that can hold each kind of value. Any type can hold the kinds that are not here.
_HELD_BY = {
    **dict.fromkeys(["nan", "inf", "negative_zero", "fraction", "half"], _FLOATS),
    **dict.fromkeys(["huge", "tiny", "denormal", "below_f16"], f"{_FLOATS} !float16"),
    **dict.fromkeys(["empty_string", "regex_syntax", "unicode_space"], "string"),
    "inexact_in_f32": "float64|complex128",
    "beyond_2p24": "*int32|*int64",
    "beyond_int32": "uint32|*int64",
}
_OF_ANY_TENSOR = ("", "any", "any_input", "any_output", "constant")


def in_force(run: Results, entries: Sequence[Recorded]) -> list[Recorded]:
    """Those that may cover a square of this run."""
    cell = cell_named(run.cell)
    if not (cell and any(case.checked for case in run.cases)):  # its release may not even be known
        return []
    live = [each for each in entries if each.is_live(cell, run.environment)]
    # One that must show in each case that it covers has no say where all cases passed.
    return [each for each in live if each.entry.unpredictable or not each.entry.witnessed_by_all]


def mark(
    support: Support,
    package: str,
    subject: PackageOps,
    live: Sequence[Recorded],
    only: str | None = None,
) -> None:
    """Fills in `covered` for each square in which no case went wrong.

    With `only`, the squares are of that one of the package's ops.
    """
    whens = [
        (each.entry.name, node, conditions)
        for each in live
        for node, conditions in _bearing_on(each, package, subject)
        if not (only and node and node != only)
    ]
    for row in support.rows:
        for dtype in filter(row.all_right, row.squares):
            row.covered[dtype] = {
                name
                for name, node, conditions in whens
                if holds(conditions.get("graph.extension", "*"), [spell(row.extension)])
                and _admits(conditions, node, dtype)
            }


def _bearing_on(
    each: Recorded, package: str, subject: PackageOps
) -> list[tuple[str, dict[str, Any]]]:
    """Each op of the package that a `when` of the entry is about, with the conditions on it.

    What goes wrong only in company has its own rows, under the patterns.
    """
    own = each.package == package
    elsewhere = bool(each.package) if is_pattern(subject) else each.root == layout.PATTERNS
    if elsewhere and not own:
        return []
    found = []
    for conditions in (when.facts for when in each.entry.conditions):
        if "op" not in conditions and each.package and not own:
            continue
        ops = [op for op in subject.ops or [""] if holds(conditions.get("op", "*"), [op])]
        if own or not _refuses_everything_alike(each.entry, conditions):
            found += [(op, conditions) for op in ops or [""] * own]
    return found


def _refuses_everything_alike(entry: KnownFailure, conditions: Mapping[str, Any]) -> bool:
    """As for a tensor of unknown rank. Such an entry says nothing of any one op or type."""
    named = any(key == "op" or key.endswith("dtype") for key in conditions)
    return entry.excused_checks == ("error",) and not named


def _admits(conditions: Mapping[str, Any], op: str, dtype: str) -> bool:
    """Only a condition that is surely on a tensor of the square's type can rule the square out."""
    if dtype == NO_DTYPE:
        return True
    first, one_type = vocabulary.first_input(op), vocabulary.has_one_type(op)
    for key, wanted in conditions.items():
        owner, _, trait = key.rpartition(".")
        is_main = owner in (*_OF_ANY_TENSOR, first)
        if owner == "any_output" and "dtype" in conditions:  # so the output is of another type
            continue
        if trait == "dtype" and (is_main or one_type) and not holds(wanted, [dtype]):
            return False
        if trait == "values" and is_main and not _can_hold(spell(wanted), dtype):
            return False
    return True


def _can_hold(wanted: str, dtype: str) -> bool:
    terms = (term.split("|") for term in wanted.split() if not term.startswith("!"))
    return all(any(holds(_HELD_BY.get(word, "*"), [dtype]) for word in term) for term in terms)

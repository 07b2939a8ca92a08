"""The small language in which a condition is written, such as `int*|bool !int64` or `>1`."""

import functools
import operator
import re
from collections.abc import Iterable
from fnmatch import fnmatchcase

COMPARISON = re.compile(r"(<=|>=|<|>)(.+)")
_OPERATORS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def holds(condition: object, values: Iterable[str]) -> bool:
    """Every term must fit one of the values. `a|b` is either, and `!a` is none of them."""
    return _holds(spell(condition), tuple(values))


def spell(value: object) -> str:
    """As facts and conditions both write a value."""
    if isinstance(value, bool):
        return str(value).lower()
    return f"{value:g}" if isinstance(value, float) else str(value)


def number(text: str) -> float | None:
    try:
        return float(text)
    except ValueError:
        return None


@functools.lru_cache(maxsize=1 << 14)  # the same few questions come up for every case
def _holds(condition: str, values: tuple[str, ...]) -> bool:
    def present(term: str) -> bool:
        return any(_fits(choice, value) for choice in term.split("|") for value in values)

    return all(present(term.lstrip("!")) != term.startswith("!") for term in condition.split())


def _fits(pattern: str, value: str) -> bool:
    if comparison := COMPARISON.fullmatch(pattern):
        given = number(value)
        return given is not None and _OPERATORS[comparison[1]](given, float(comparison[2]))
    return fnmatchcase(value.lower(), pattern.lower())

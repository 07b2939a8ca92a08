"""Finds where an outcome changes along a row of releases, trying as few of them as it can."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Generic, TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class TurningPoint(Generic[T]):
    last: T  # with the earlier outcome
    first: T  # with the later one
    untried: Sequence[T]  # those between, none of which could be used


def changes(
    row: Sequence[T], outcome_of: Callable[[T], object], every: bool = False
) -> list[TurningPoint[T]]:
    """An outcome of None passes over that one. Between equal outcomes only `every` looks."""
    usable, seen = list(range(len(row))), dict[int, object]()

    def next_to_try() -> int | None:
        if ends := [place for place in usable[:1] + usable[-1:] if place not in seen]:
            return ends[0]
        for low, high in pairwise(sorted(seen)):
            between = [place for place in usable if low < place < high]
            if between and (every or seen[low] != seen[high]):
                return between[len(between) // 2]
        return None

    while (place := next_to_try()) is not None:
        if (outcome := outcome_of(row[place])) is None:
            usable.remove(place)
        else:
            seen[place] = outcome
    return [
        TurningPoint(row[low], row[high], row[low + 1 : high])
        for low, high in pairwise(sorted(seen))
        if seen[low] != seen[high]
    ]

"""How far a run is from another, whether or not a bound allows it. Users decide by these."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from common.core.tensors import Array, Arrays, is_float
from common.judge.movement import largest


@dataclass
class Cost:
    """Of one output, over the calls."""

    floats: bool
    error: float = 0.0  # the largest difference; infinite where only one side is finite
    largest: float = 0.0
    worst_call: int = 0
    elements: int = 0
    differing: int = 0  # elements that are not floats, and all those of a call with another shape
    differing_calls: list[int] = field(default_factory=list)
    rows: int = 0  # that have a top class
    same_class: int = 0

    @property
    def relative(self) -> float:
        """For floats a share of the largest value, and otherwise of the elements."""
        if self.floats and not self.differing:
            return self.error / (self.largest or 1)
        return max(self.error / (self.largest or 1), self.differing / (self.elements or 1))

    @property
    def agreement(self) -> float | None:
        return self.same_class / self.rows if self.rows else None

    def add(self, call: int, expected: Array, actual: Array) -> None:
        self.elements += expected.size
        self.largest = max(self.largest, largest(expected))
        differing = 0
        if actual.shape != expected.shape or is_float(actual) != self.floats:
            differing = expected.size or 1
        elif not self.floats:
            differing = int(np.count_nonzero(actual != expected))
            self.rows += expected.size * _holds_classes(expected)
            self.same_class += (expected.size - differing) * _holds_classes(expected)
        else:
            if (error := _error(expected, actual)) > self.error:
                self.error, self.worst_call = error, call
            if _holds_scores(expected):
                self.rows += len(expected)
                self.same_class += int(np.count_nonzero(actual.argmax(1) == expected.argmax(1)))
        if differing:
            self.differing += differing
            self.differing_calls.append(call)
            self.worst_call = self.worst_call if self.error else self.differing_calls[0]


Costs = dict[str, Cost]
Spread = dict[str, list[Cost]]  # for each output, how far each of several right runs moved it


def between(calls: Iterable[tuple[Arrays, Arrays]]) -> Costs:
    """From the expected and the actual outputs of each call."""
    costs: Costs = {}
    for call, (expected, actual) in enumerate(calls):
        for name in (name for name in expected if name in actual):
            cost = costs.setdefault(name, Cost(is_float(expected[name])))
            cost.add(call, expected[name], actual[name])
    return costs


def _error(expected: Array, actual: Array) -> float:
    if np.any(np.isfinite(expected) != np.isfinite(actual)):
        return math.inf
    with np.errstate(all="ignore"):
        return largest(actual.astype(np.float64) - expected.astype(np.float64))


def _holds_scores(output: Array) -> bool:
    """A row for each sample, and a column for each class."""
    return output.ndim == 2 and output.shape[1] > 1


def _holds_classes(output: Array) -> bool:
    return output.ndim == 1

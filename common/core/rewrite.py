"""A rewrite that OpenVINO should apply to a case, and how that shows in the compiled model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from common.core.cell import Cell
from common.core.terms import holds


@dataclass(frozen=True)
class Rewrite:
    name: str  # of the transformation, in OpenVINO's source
    shows: str  # a condition on the model's layers; docs/patterns.md has the words
    on: Mapping[str, Any] = field(default_factory=dict)  # the choices that make its graph
    cells: str = "cpu-*-new"

    def is_due_in(self, cell: Cell) -> bool:
        return holds(self.cells, [cell.name])

    def warning(self, layers: Sequence[str]) -> str | None:
        if holds(self.shows, list(layers)):
            return None
        return f"{self.name} did not fire: {self.shows!r} does not fit {' '.join(layers)}"

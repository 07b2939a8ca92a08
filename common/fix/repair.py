"""What `fix` has done to a model, as its user is told."""

from dataclasses import dataclass, field

from common.repairs.edits import Edit


@dataclass
class Repair:
    place: str
    cause: str
    remedy: str
    known: str | None = None  # the name of the known failure
    edits: list[Edit] = field(default_factory=list)

"""What `fix` has done to a model, as its user is told."""

from dataclasses import dataclass, field

from common.model.result import Hazard
from common.repairs.edits import Edit


@dataclass
class ModelChange:
    place: str
    cause: str
    remedy: str
    known: str | None = None  # the name of the known failure
    hazard: Hazard | None = None  # if the data at hand does not show the fault
    edits: list[Edit] = field(default_factory=list)

"""What an op's checks.py foresees of a cause that has more than one wrong answer."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from common.core.tensors import Arrays


@dataclass(frozen=True)
class Prediction:
    """Each wrong element is as in one of the forms, or at most its slack away from that."""

    forms: Sequence[Arrays]  # each holds whole outputs, by name
    slack: Arrays = field(default_factory=dict)

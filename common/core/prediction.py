"""What an op's checks.py foresees of a cause that has more than one wrong answer."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from common.core.tensors import Array, Arrays


@dataclass(frozen=True)
class Prediction:
    """Each wrong element is as in one of the forms, or at most its slack away from that."""

    forms: Sequence[Arrays]  # each holds whole outputs, by name
    slack: Arrays = field(default_factory=dict)


def clamped(array: Array) -> Array:
    """As OpenVINO converts between float64 and float32, in either direction."""
    largest = np.finfo(np.float32).max
    return np.asarray(np.clip(array, -largest, largest), np.float32)


def with_clamped(forms: Sequence[Arrays], data: Array) -> Prediction:
    """Forms that were worked out in float32. For data of double precision, they may be clamped."""
    if data.real.dtype != np.float64:
        return Prediction(forms)
    return Prediction([*forms, *({name: clamped(x) for name, x in f.items()} for f in forms)])

"""What an op's bench file declares."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import pytest

from common.core.case import Case
from common.core.measurement import ENGINES, Unit


@dataclass(frozen=True, eq=False)
class Workload:
    case: Case
    work: float  # floating-point operations or bytes, for one call; 0 counts the bytes in and out
    unit: Unit
    openvino_op: str  # the op's type in the IR, to check that it was not folded away; "" for any
    numpy: Callable[..., object] | None = None  # takes the operands by name
    series: str = ""  # workloads that differ only in size are joined in the plot


Measure = Callable[[Workload, str], None]


def on_each_engine(workloads: Iterable[Workload]) -> pytest.MarkDecorator:
    """Parametrises a test. A workload's engines come together, so that they share its set-up."""
    return pytest.mark.parametrize(
        ("workload", "engine"),
        [
            pytest.param(workload, engine, id=f"{workload.case.id}-{engine}")
            for workload in workloads
            for engine in ENGINES
            if engine != "numpy" or workload.numpy
        ],
    )

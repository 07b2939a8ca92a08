import numpy as np

from common.bench.workload import Measure, Workload, on_each_engine
from ops.eye.cases import ROWS, case


def fed(size: int) -> Workload:
    timed = case(size, fed=ROWS, alone=True, extension=True)
    return Workload(
        timed, 4 * size**2, "GB/s", "Eye", lambda rows: np.eye(rows, dtype=np.float32), "fed size"
    )


def constant(size: int) -> Workload:
    timed = case(size, extension=True)
    return Workload(
        timed, 4 * size**2, "GB/s", "Eye", lambda offset: np.eye(size, dtype=np.float32) + offset
    )


WORKLOADS = [*map(fed, (16, 256, 2048)), constant(256)]


@on_each_engine(WORKLOADS)
def test_eye(workload: Workload, engine: str, measure: Measure) -> None:
    measure(workload, engine)

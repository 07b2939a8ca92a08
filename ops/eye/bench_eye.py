import numpy as np

from common.bench.workload import Measure, Workload, on_each_engine
from common.core.case import Case


def fed(size: int) -> Workload:
    name = f"tf_eye-float32-square-{size}-fed_rows-alone"
    timed = Case(name, {"rows": np.array(size, np.int32)}, {"dtype": "float32"}, extension=True)
    return Workload(
        timed, 4 * size**2, "GB/s", "Eye", lambda rows: np.eye(rows, dtype=np.float32), "fed size"
    )


def constant(size: int) -> Workload:
    name = f"tf_eye-float32-square-{size}"
    timed = Case(name, {"offset": np.array([3], np.float32)}, {"rows": size}, extension=True)
    return Workload(
        timed, 4 * size**2, "GB/s", "Eye", lambda offset: np.eye(size, dtype=np.float32) + offset
    )


WORKLOADS = [*map(fed, (16, 256, 2048)), constant(256)]


@on_each_engine(WORKLOADS)
def test_eye(workload: Workload, engine: str, measure: Measure) -> None:
    measure(workload, engine)

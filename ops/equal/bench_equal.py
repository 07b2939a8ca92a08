import math

from common.bench.workload import Measure, Workload, on_each_engine
from common.core.tensors import Shape
from ops.equal.cases import mixed


def equal(dtype: str, x: Shape, y: Shape) -> Workload:
    moved = 5 * math.prod(x) + 4 * math.prod(y)  # two operands in, and a byte out for each element
    series = "same shape" if x == y else ""
    return Workload(mixed(dtype, x, y), moved, "GB/s", "Equal", lambda x, y: x == y, series)


WORKLOADS = [
    *(equal("float32", (n,), (n,)) for n in (256, 65_536, 4_194_304)),
    equal("int32", (64, 512), ()),  # token ids against the padding id
    equal("int32", (1024, 1024), (1024,)),
]


@on_each_engine(WORKLOADS)
def test_equal(workload: Workload, engine: str, measure: Measure) -> None:
    measure(workload, engine)

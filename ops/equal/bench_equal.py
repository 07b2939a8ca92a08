import math

from numpy.random import Generator

from common.bench.workload import Measure, Workload, on_each_engine
from common.core.case import Case, words
from common.core.data import distinct
from common.core.tensors import Arrays, Shape


def equal(dtype: str, x: Shape, y: Shape) -> Workload:
    def draw(rng: Generator) -> Arrays:
        pool = distinct(rng, dtype, (3,))
        return {"x": pool[rng.integers(3, size=x)], "y": pool[rng.integers(3, size=y)]}

    timed = Case(words(dtype, x, y), draw)
    moved = 5 * math.prod(x) + 4 * math.prod(y)  # two operands in, and a byte out for each element
    series = "same shape" if x == y else ""
    return Workload(timed, moved, "GB/s", "Equal", lambda x, y: x == y, series)


WORKLOADS = [
    *(equal("float32", (n,), (n,)) for n in (256, 65_536, 4_194_304)),
    equal("int32", (64, 512), ()),  # token ids against the padding id
    equal("int32", (1024, 1024), (1024,)),
]


@on_each_engine(WORKLOADS)
def test_equal(workload: Workload, engine: str, measure: Measure) -> None:
    measure(workload, engine)

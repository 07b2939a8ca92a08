import math

from numpy.random import Generator

from common.bench.workload import Measure, Workload, on_each_engine
from common.core.case import Case, words
from common.core.data import distinct
from common.core.tensors import Arrays, Shape
from ops.reverse_sequence.cases import derive


def reverse(shape: Shape, seq: int, batch: int, series: str = "") -> Workload:
    def draw(rng: Generator) -> Arrays:
        return derive(rng, distinct(rng, "float32", shape), seq, batch, "mixed", "int32")

    name = words("float32", shape, f"seq{seq}", f"batch{batch}", "len_int32", "mixed")
    timed = Case(name, draw, dict(seq_dim=seq, batch_dim=batch))
    return Workload(timed, 8 * math.prod(shape), "GB/s", "ReverseSequence", series=series)


# The backward half of a bidirectional RNN: [batch, steps, features], and once with steps first.
WORKLOADS = [
    *(reverse(shape, 1, 0, "batch first") for shape in [(2, 16, 8), (16, 64, 128), (32, 256, 512)]),
    reverse((64, 16, 128), 0, 1),
]


@on_each_engine(WORKLOADS)
def test_reverse_sequence(workload: Workload, engine: str, measure: Measure) -> None:
    measure(workload, engine)

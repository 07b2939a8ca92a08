import math

from common.bench.workload import Measure, Workload, on_each_engine
from common.core.data import fractions
from common.core.tensors import Array, Shape
from ops.matmul.cases import filled


def product(
    label: str, a: Shape, b: Shape, flip: str = "", const: tuple[str, ...] = ()
) -> Workload:
    def numpy(a: Array, b: Array) -> object:
        return (a.swapaxes(-1, -2) if "a" in flip else a) @ (
            b.swapaxes(-1, -2) if "b" in flip else b
        )

    timed = filled(fractions, a, b, flip=flip, const=const, label=label)
    series = "square" if label == "square" else ""
    return Workload(timed, 2 * math.prod(a) * b[-1], "GFLOP/s", "MatMul", numpy, series)


# The transformer's shapes are BERT-base's, for 384 tokens.
WORKLOADS = [
    *(product("square", (n, n), (n, n)) for n in (64, 128, 256, 512, 1024, 2048)),
    product("vector", (2048, 2048), (2048, 1)),
    product("one_token", (1, 768), (768, 3072), const=("b",)),
    product("attention_scores", (12, 384, 64), (12, 64, 384), "b"),
    product("attention_values", (12, 384, 384), (12, 384, 64)),
    product("feed_forward", (384, 768), (768, 3072), const=("b",)),
    product("transposed", (512, 512), (512, 512), "a"),
]


@on_each_engine(WORKLOADS)
def test_matmul(workload: Workload, engine: str, measure: Measure) -> None:
    measure(workload, engine)

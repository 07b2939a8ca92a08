import math

import numpy as np
from numpy.random import Generator

from common.bench.workload import Measure, Workload, on_each_engine
from common.core.case import Case, words
from common.core.tensors import Arrays, Shape
from ops.ctc_greedy_decoder.cases import derive


def decode(label: str, shape: Shape) -> Workload:
    def draw(rng: Generator) -> Arrays:
        return derive(rng, np.empty(shape, np.float32), "ordinary", "full", "mixed", "clear", -1)

    name = words("dense", "float32", shape, "merge", "full", label)
    timed = Case(name, draw, dict(merge=True, dense=True))
    series = "speech" if label == "speech" else ""
    return Workload(timed, 4 * math.prod(shape), "GB/s", "CTCGreedyDecoderSeqLen", series=series)


# [steps, batch, classes]: letters or word pieces for speech, Latin or Chinese characters for OCR.
WORKLOADS = [
    *(decode("speech", shape) for shape in [(100, 1, 29), (500, 16, 29), (500, 8, 1024)]),
    *(decode("ocr", shape) for shape in [(26, 1, 37), (80, 8, 6625)]),
]


@on_each_engine(WORKLOADS)
def test_ctc_greedy_decoder(workload: Workload, engine: str, measure: Measure) -> None:
    measure(workload, engine)

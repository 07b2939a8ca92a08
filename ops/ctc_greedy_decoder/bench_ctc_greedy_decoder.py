import math

from common.bench.workload import Measure, Workload, on_each_engine
from common.core.tensors import Shape
from ops.ctc_greedy_decoder.cases import case


def decode(label: str, shape: Shape) -> Workload:
    timed = case(shape, lengths="full", dense=True, label=label)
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

"""In a worker: who loads, answers, bounds and cuts a model. That is TensorFlow, or else TFLite.

The jobs in protocol.py come here to choose. A flat graph's folder shows whose it is.
"""

from pathlib import Path
from typing import Protocol

from common.core.program import Program
from common.core.reference import TFLITE_GRAPH
from common.graph.outline import Outline
from common.model.measuring import Digest, DigestTensors, Expose, Operation
from common.model.protocol import Contents, Cut, Load, Model, Shake, Spread, Subject, Unroll


class Pieces(Protocol):
    def shake(self, request: Shake) -> None: ...
    def cut(self, request: Cut) -> Contents | None: ...
    def explain(self, subject: Subject, folder: Path) -> None: ...
    def spread(self, request: Spread) -> None: ...
    def unroll(self, request: Unroll) -> Outline | None: ...


class InnerTensors(Protocol):
    def operations(self, graph: str) -> list[Operation]: ...
    def digests(self, request: DigestTensors) -> dict[str, Digest]: ...
    def expose(self, request: Expose) -> Program: ...


def holds_tflite(graph: str) -> bool:
    return Path(graph, TFLITE_GRAPH).is_file()


def load(request: Load) -> Model:
    if request.source.is_tflite:
        from common.model.tflite import loading

        return loading.load(request)
    from common.model import tf_model

    return tf_model.load(request)


def pieces(graph: str) -> Pieces:
    if holds_tflite(graph):
        from common.model.tflite import pieces as tflite_pieces

        return tflite_pieces
    from common.model import tf_pieces

    return tf_pieces


def inner_tensors(graph: str) -> InnerTensors:
    if holds_tflite(graph):
        from common.model.tflite import inner

        return inner
    from common.model import tf_inner

    return tf_inner

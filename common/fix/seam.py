"""In a worker: who edits a flat graph, and answers new calls on it. See model/seam.py."""

from typing import Protocol

from common.fix.protocol import DrawUnseen, RewriteModel, RewritePiece, Wiring
from common.model.result import CallMade
from common.model.seam import holds_tflite
from common.repairs.edits import Rewritten


class Graphs(Protocol):
    def rewrite_piece(self, job: RewritePiece) -> Rewritten: ...
    def rewrite_model(self, job: RewriteModel) -> Wiring: ...
    def draw_unseen(self, job: DrawUnseen) -> list[CallMade]: ...


def graphs(graph: str) -> Graphs:
    if holds_tflite(graph):
        from common.fix import tflite_graphs

        return tflite_graphs
    from common.fix import tf_graphs

    return tf_graphs

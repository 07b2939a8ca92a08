"""What `fix` asks of the workers, beside what the model check does."""

import msgspec

from common.core.facts import Facts
from common.core.frontend import Frontend
from common.core.port import Port
from common.core.program import Program
from common.model.protocol import Subject
from common.model.result import CallMade, TextCut
from common.repairs.edits import Edit, Rewritten

Names = dict[str, list[str]]  # for each input or output, in the IR's order, what the IR calls it


class RewritePiece(msgspec.Struct, frozen=True):
    subject: Subject
    edits: list[Edit]
    to: str

    def run(self) -> Rewritten:
        from common.fix import seam

        return seam.graphs(self.subject.graph).rewrite_piece(self)


class FactsOf(msgspec.Struct, frozen=True):
    subject: Subject

    def run(self) -> list[Facts]:
        from common.fix import tf_graphs

        return tf_graphs.facts_of(self.subject)


class Wiring(msgspec.Struct, frozen=True):
    """Of a rewritten model: its tensors by the user's names, with its state among both."""

    inputs: dict[str, str]
    outputs: dict[str, str]
    made: list[Edit]


class RewriteModel(msgspec.Struct, frozen=True):
    graph: str
    edits: list[Edit]
    fenced: list[str]  # outputs
    to: str

    def run(self) -> Wiring:
        from common.fix import seam

        return seam.graphs(self.graph).rewrite_model(self)


class Naming(msgspec.Struct, frozen=True):
    inputs: Names = {}
    outputs: Names = {}


class ReadNaming(msgspec.Struct, frozen=True):
    """From the untouched model's IR, or else from as much of the model as OpenVINO converts."""

    program: Program
    ir: str | None

    def run(self) -> Naming:
        from common.fix import ov_assemble

        return ov_assemble.naming(self)


class Assemble(msgspec.Struct, frozen=True):
    """Returns the outputs that the converter dropped. If there are none, saves both IRs."""

    program: Program  # its ports are the untouched model's
    frontend: Frontend
    wiring: Wiring
    naming: Naming
    has_signature: bool  # so the converter names the ports after that, and not after tensors
    first_call: str  # its inputs hold the state's first values
    folder: str

    def run(self) -> list[str]:
        from common.fix import ov_assemble

        return ov_assemble.assemble(self)


class DrawUnseen(msgspec.Struct, frozen=True):
    """Makes more calls like these, in folders named after their numbers."""

    graph: str
    ports: list[Port]
    samples: list[str]
    count: int
    seed: int
    folder: str

    def run(self) -> list[CallMade]:
        from common.fix import seam

        return seam.graphs(self.graph).draw_unseen(self)


class FindCutAfter(msgspec.Struct, frozen=True):
    """Says where the graph can be cut so that its text, and these nodes, come before the cut."""

    graph: str
    labels: list[str]

    def run(self) -> TextCut | None:
        from common.model import tf_pieces

        return tf_pieces.find_cut(self.graph, self.labels)


class SaveFront(msgspec.Struct, frozen=True):
    """Saves what comes before a cut as a SavedModel, loads that, and makes the calls on it."""

    graph: str
    outputs: dict[str, str]  # for each key of its signature, the tensor or output that it is
    folder: str
    samples: list[str]
    answers: str  # a folder for them

    def run(self) -> None:
        from common.fix import tf_front

        tf_front.save(self)

"""What is asked of TensorFlow's worker about an op's case."""

from typing import Any

import msgspec

OPERANDS = "operands.npz"
ANSWERED = "answered.npz"


class CaseFiles(msgspec.Struct):
    """A case whose operands lie in `folder/OPERANDS`."""

    folder: str
    op_folder: str
    fields: dict[str, Any]  # those of the Case, without its data


class RecordReply(msgspec.Struct):
    accepts_zeros: bool = False  # zeros would pass, so the data is drawn again
    inexpressible: str | None = None  # why TFLite has no such file


class Record(msgspec.Struct):
    """Saves the case's reference in its folder."""

    case: CaseFiles

    def run(self) -> RecordReply:
        from common.engines.references import tf_cases

        return tf_cases.record(self.case)


class RecordOutputs(msgspec.Struct):
    """Saves TensorFlow's outputs alone, as ANSWERED."""

    case: CaseFiles

    def run(self) -> None:
        from common.engines.references import tf_cases

        tf_cases.answer(self.case)


class Count(msgspec.Struct):
    """Counts the loop trips of the graph in `folder`, and the tensors in the lists of these ops."""

    folder: str
    ops: list[str]
    outputs: list[str]

    def run(self) -> dict[str, int]:
        from common.engines.references import tf_counts

        return tf_counts.count(self)

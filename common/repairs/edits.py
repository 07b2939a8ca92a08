"""The changes that can be made to a graph. Each names its node by op and by the user's label."""

from pathlib import Path
from typing import Literal

import msgspec

from common.known.repairs import FILE_NAME, repairs_in


class Replace(msgspec.Struct, frozen=True, tag=True):
    """Has a function of a package's repairs.py build what stands in for the node."""

    label: str
    op: str
    folder: str
    function: str
    file: str = FILE_NAME

    @property
    def description(self) -> str:
        return repairs_in(Path(self.folder), self.file)[self.function]


class Fence(msgspec.Struct, frozen=True, tag=True):
    """Puts an op that changes nothing at one of the node's tensors. No rewrite sees through it."""

    label: str
    op: str
    side: Literal["input", "output"]
    index: int


Edit = Replace | Fence


class Rewritten(msgspec.Struct, frozen=True):
    made: list[Edit]  # without those whose node is absent, or that their repair refused
    fences: list[Fence]  # all that the graph has room for, the likeliest first


class ApplyEdits(msgspec.Struct, frozen=True):
    """A job for TensorFlow's worker: saves the GraphDef in `source` as `to`, with the edits."""

    source: str
    outputs: list[str]
    edits: list[Edit]
    to: str

    def run(self) -> Rewritten:
        from common.repairs import tf_rewrite

        return tf_rewrite.rewrite_file(self)

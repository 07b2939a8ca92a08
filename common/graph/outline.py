"""What can be known of a flat graph without TensorFlow."""

from collections.abc import Mapping
from typing import TypeVar

import msgspec

T = TypeVar("T")

# A variable that the model writes is both an input and an output, under a name that begins so.
STATE = "layercheck_state/"


def state_in(named: Mapping[str, T]) -> dict[str, T]:
    return {name: value for name, value in named.items() if name.startswith(STATE)}


class Node(msgspec.Struct, frozen=True):
    name: str
    label: str  # the user's name for it, which the copies in an unrolled loop share
    op: str
    sources: tuple[str, ...]
    random: bool = False
    data: str | None = None  # the dtype of its first operand that depends on the inputs
    ids: bool = False  # it takes integers from an input, and nothing in the model bounds them
    twin: str | None = None  # of a TFLite builtin: the op of TensorFlow's that it stands for

    @property
    def tf_op(self) -> str:
        """As known failures name it."""
        return self.twin or self.op


class Outline(msgspec.Struct, frozen=True):
    """A flat graph in a folder: its variables are constants and its calls are inlined."""

    folder: str
    nodes: list[Node]  # those that can end a piece, each after its sources

"""What can be known of a flat graph without TensorFlow."""

import msgspec

# A variable that the model writes is both an input and an output, under a name that begins so.
STATE = "layercheck_state/"


class Node(msgspec.Struct, frozen=True):
    name: str
    label: str  # the user's name for it, which the copies in an unrolled loop share
    op: str
    sources: tuple[str, ...]
    random: bool = False
    data: str | None = None  # the dtype of its first operand that depends on the inputs
    ids: bool = False  # it takes integers from an input, and nothing in the model bounds them


class Outline(msgspec.Struct, frozen=True):
    """A flat graph in a folder: its variables are constants and its calls are inlined."""

    folder: str
    nodes: list[Node]  # those that can end a piece, each after its sources

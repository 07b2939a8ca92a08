"""What the search asks of TensorFlow's worker. A graph travels as the seed that grows it."""

from pathlib import Path

import msgspec

from common.core.arithmetic import Arithmetic
from common.core.cell import Cell

# Where any op of a kind would set a fault off, shrinking puts the same one in its place. Finds of
# one cause then hold the same ops. The first that keeps the fault is taken.
SOURCES = ("Reshape", "Transpose")  # for a step that begins the graph
READERS = ("Sin", "Reshape")  # for one that ends it. No rewrite looks for a Sin
KIN = ("AddV2", "Sum")  # for a step of a pair that takes the same operands


class Member(msgspec.Struct, frozen=True):
    """An op's package that graphs may draw on."""

    folder: str
    ops: tuple[str, ...]  # TensorFlow's names
    tags: tuple[str, ...]

    @property
    def name(self) -> str:
        """What its steps are called."""
        return self.ops[0] if self.ops else Path(self.folder).name


class Setting(msgspec.Struct, frozen=True):
    """With a seed, all that decides a graph."""

    members: tuple[Member, ...]
    cell: Cell


class Packed(msgspec.Struct):
    """What became of a batch's seeds."""

    included: list[int] = []
    avoided: int = 0
    invalid: int = 0
    ops: set[str] = set()  # of the included graphs


class Batch(msgspec.Struct):
    """Save these graphs in `folder`, side by side in one reference."""

    setting: Setting
    seeds: list[int]
    shapes: str
    folder: str
    # Known refusals and crashes, which would take the whole batch down: a folder and a name each.
    avoid: tuple[tuple[str, str], ...]

    def run(self) -> Packed:
        from common.explore.graphs import tf_calls

        return tf_calls.batch(self)


class Part(msgspec.Struct, frozen=True):
    """A graph, or some of its steps with TensorFlow's values in place of the others."""

    seed: int
    shapes: str
    steps: tuple[str, ...] | None = None  # None is all of them
    hidden: tuple[str, ...] = ()  # inner results that are no longer outputs too
    bypassed: tuple[str, ...] = ()  # steps whose readers get their input
    stand_ins: tuple[tuple[str, str], ...] = ()  # steps, each with the op that replaces it


class Makeup(msgspec.Struct):
    """What a piece is made of."""

    ops: dict[str, str]  # by step
    sources: dict[str, list[str]]  # the steps that each step reads
    taps: list[str]  # inner results that are outputs too


class Alone(msgspec.Struct):
    """Save this piece in `folder`, as a reference with a measured bound."""

    setting: Setting
    piece: Part
    used: Arithmetic  # what the bound must allow for
    folder: str

    def run(self) -> Makeup | None:
        from common.explore.graphs import tf_calls

        return tf_calls.alone(self)


class WriteSource(msgspec.Struct):
    """Give this piece as code to paste, by the name of each file."""

    setting: Setting
    piece: Part

    def run(self) -> dict[str, str]:
        from common.explore.graphs import tf_calls

        return tf_calls.source(self)


class FindObstacle(msgspec.Struct):
    """Say why a package cannot be part of a graph, or nothing if it can."""

    member: Member

    def run(self) -> str:
        from common.explore.graphs import tf_calls

        return tf_calls.obstacle(self.member)


def prefix(seed: int) -> str:
    """Of the names in a graph that shares its model with others."""
    return f"g{seed}_"

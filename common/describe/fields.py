"""The words of a description: operands and attributes, each with the options to sweep."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from common.core.data import INDEX_TYPES, Fill
from common.core.tensors import Array, Shape

PLAIN_SHAPES: list[Shape] = [
    (), (7,), (4, 5), (3, 4, 5), (2, 4, 5, 3), (2, 3, 2, 4, 3), (2, 2, 3, 2, 2, 3),
]  # fmt: skip
WIDE = 67  # past the widest vector of bytes, with a tail
IDLE = "idle choices"  # under this key, `derive` may list those that do nothing in this case


class InvalidChoicesError(ValueError):
    """TensorFlow does not take this combination, so a sweep passes over it."""


def require(condition: object) -> None:
    """For `derive`: rules out a combination of choices that TensorFlow does not take."""
    if not condition:
        raise InvalidChoicesError("these choices do not go together")


@dataclass(frozen=True)
class Tensor:
    """The op's main operand. Its type, shape and values are those that a case is named after."""

    dtypes: Sequence[str]  # the first is the usual one
    rank: tuple[int, int] = (0, 5)  # the lowest and the highest
    shapes: Sequence[Shape] = ()  # in place of `rank`; the first is the usual one
    values: Fill | None = None  # the ordinary data
    families: Mapping[str, Fill] = field(default_factory=dict)  # more kinds of data, by name
    domain: tuple[float, float] | None = None  # outside it, TensorFlow's answer is not defined

    def is_defined_on(self, array: Array) -> bool:
        return not self.domain or bool(np.array_equal(array, np.clip(array, *self.domain)))

    def main_shapes(self) -> list[Shape]:
        """Those that tell most apart: the usual one, the lowest rank, a wide one, one with 1s."""
        if self.shapes:
            return [shape for shape in self.shapes if 0 not in shape]
        usual, highest = self._usual, PLAIN_SHAPES[self.rank[1]]
        with_ones = tuple(1 if axis % 2 == 0 else size for axis, size in enumerate(highest))
        wide = (*usual[:-1], WIDE) if usual else ()
        return list(dict.fromkeys([usual, PLAIN_SHAPES[self.rank[0]], wide, with_ones]))

    def all_shapes(self) -> list[Shape]:
        if self.shapes:
            return self.main_shapes()
        usual, ranks = self._usual, range(self.rank[0], self.rank[1] + 1)
        tall = (WIDE, *usual[1:]) if usual else ()
        more = [tall, (1,) * len(usual), (4,) * len(usual), *(PLAIN_SHAPES[r] for r in ranks)]
        return list(dict.fromkeys([*self.main_shapes(), *more]))

    def empty_shapes(self) -> list[Shape]:
        listed = [shape for shape in self.shapes if 0 in shape]
        usual = self.main_shapes()[0]
        ends = [(0, *usual[1:]), (*usual[:-1], 0)] if usual else []
        return listed or list(dict.fromkeys(ends))

    @property
    def _usual(self) -> Shape:
        return PLAIN_SHAPES[min(max(3, self.rank[0]), self.rank[1])]


@dataclass(frozen=True)
class Broadcast:
    """An operand of the main one's type, whose shape broadcasts against it."""

    values: Fill | None = None
    options: Sequence[str] = ("same", "scalar", "row", "column", "higher", "crossed")

    @staticmethod
    def shape(main: Shape, option: str | Shape) -> Shape:
        if not isinstance(option, str):  # a pick may give the shape itself
            require(
                all(a == b or 1 in (a, b) for a, b in zip(main[::-1], option[::-1], strict=False))
            )
            return option
        require(main or option in ("same", "higher"))
        return {
            "same": main,
            "scalar": (),
            "row": main[-1:],
            "column": (*main[:-1], 1),
            "higher": (2, *main),
            "crossed": tuple(3 if size == 1 else 1 for size in main),  # each stretches the other
        }[option]

    @staticmethod
    def matters(main: Shape, option: str) -> bool:
        """Whether the operands stretch as the option says, and as under no other."""
        if option in ("row", "column"):
            return math.prod(main[:-1]) > 1 and main[-1] > 1
        return math.prod(main) > 1 and (option != "crossed" or 1 in main)


@dataclass(frozen=True)
class Axis:
    """An axis of the main operand, counted from either end."""

    dtypes: Sequence[str] = INDEX_TYPES  # of the operand; with none, it is an attribute
    extra: int = 0  # 1 for an op that adds an axis
    options: Sequence[Any] = (1, -1, 0, -2, 2)

    def matters(self, main: Shape, option: Any) -> bool:
        """Whether there is something to do along these axes, and another to mistake them for."""
        long = [axis for axis, size in enumerate(main) if size > 1]
        listed = [option] if isinstance(option, int) else option
        along = self.extra or all(axis % len(main) in long for axis in listed if long)
        return len(long) > 1 and bool(along)


@dataclass(frozen=True)
class Axes(Axis):
    """Any number of different axes of the main operand."""

    options: Sequence[Any] = (1, (-1,), (0, -1), (), (2, 0, 1), (-2, 0))


class Choice:
    """Options that only `derive` sees. The first is the usual one. A keyword gives one a label."""

    def __init__(self, *options: Any, **labelled: Any) -> None:
        self.options, self.labelled = (*options, *labelled), labelled
        if not self.options:
            raise ValueError(f"{type(self).__name__} needs at least one option")

    def value(self, option: Any) -> Any:
        return self.labelled.get(option, option) if isinstance(option, str) else option


class OneOf(Choice):
    """An attribute, which the builder gets. Put TensorFlow's default first."""


Field = Tensor | Broadcast | Axis | Choice

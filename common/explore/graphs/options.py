"""Options that make neighbours fit: a rewrite often needs two ops to agree on an axis or a block.

A description lists what tells most about its op alone, such as a slice of every axis at once. So
some operands, known by TensorFlow's names for them, also take the plain forms that models have.
"""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from common.core.tensors import Shape
from common.describe import Axis, Broadcast, Op
from common.describe.recipe import Choices, Drawn

AXES = (0, 1, 1, 2, -1, -1, -2)
BOUNDS = ("begin", "end", "strides")


@dataclass
class Options:
    """Those of one graph."""

    rng: random.Random
    axis: int | None  # that most of its ops work along
    earlier: Choices = field(default_factory=dict)  # of its steps so far

    @classmethod
    def for_graph(cls, rng: random.Random) -> "Options":
        return cls(rng, rng.choice(AXES) if rng.random() < 0.5 else None)

    def choose(self, op: Op, rank: int) -> Choices:
        return {
            name: self.rng.choice(self._likely(op, name, rank) or options)
            for name, options in op.own_options.items()
        }

    def plainer(self, drawn: Drawn, shape: Shape) -> Drawn:
        """Half of the time. `shape` is the main operand's. TensorFlow may refuse the result."""
        rng, given, attrs = self.rng, drawn.operands, drawn.attrs
        if not shape or rng.random() < 0.5:
            return drawn
        new: dict[str, Any] = {}
        if "shape" in given:
            new = {"shape": _regrouped(rng, shape)}
        elif given.keys() >= {"indices", "axis"} and given["indices"].ndim == 1:
            size = shape[given["axis"].item()]
            new = {"indices": rng.sample(range(size), rng.choice([1, size]))}
        elif given.keys() >= set(BOUNDS):
            axis = (rng.choice(AXES) if self.axis is None else self.axis) % len(shape)
            new, attrs = _slice_of_one_axis(rng, shape, axis)
        return Drawn(given | {k: np.array(x, given[k].dtype) for k, x in new.items()}, attrs)

    def _likely(self, op: Op, name: str, rank: int) -> Sequence[Any]:
        """The options to choose among, or none for all."""
        kind, options, chance = op.recipe.fields.get(name), op.own_options[name], self.rng.random()
        if isinstance(kind, Axis) and self.axis is not None and chance < 0.85:
            rank = max(rank + kind.extra, 1)
            return [o for o in options if (np.ravel(o) % rank).tolist() == [self.axis % rank]]
        if isinstance(kind, Broadcast) or chance < 0.2:
            return options[:1]
        if name in self.earlier and chance < 0.5:
            return [option for option in options if option == self.earlier[name]]
        return []


def _regrouped(rng: random.Random, shape: Shape) -> list[int]:
    """With a new axis of 1, with two axes as one, or with one as two."""
    axis = rng.randrange(len(shape))
    before, size, after = shape[:axis], shape[axis], shape[axis + 1 :]
    factor = next((n for n in (2, 3) if size % n == 0), 1)
    merged = (size * math.prod(after[:1]), *after[1:])
    ends = [(1, size, *after), (size, 1, *after), merged, (factor, size // factor, *after)]
    return [*before, *rng.choice(ends)]


def _slice_of_one_axis(
    rng: random.Random, shape: Shape, axis: int
) -> tuple[dict[str, Any], dict[str, int]]:
    """A StridedSlice's bounds and masks, as `x[:, 1:3]` gives them."""
    size = shape[axis]
    begin, end = sorted(rng.sample(range(size + 1), 2))
    stride = rng.choice([1, 1, 1, 2, -1])
    if stride < 0:
        begin, end = end - 1, begin - 1 - size
    elif rng.random() < 0.3:
        begin, end = (begin - size, end) if end == size else (begin, end - size)
    bounds = ([0] * axis + [begin], [0] * axis + [end], [1] * axis + [stride])
    others = 2**axis - 1
    return dict(zip(BOUNDS, bounds, strict=True)), {"begin_mask": others, "end_mask": others}

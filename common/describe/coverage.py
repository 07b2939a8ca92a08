"""The cases that precommit still needs: each option where it does something, and a large size.

A stride on a size of 1, an axis of a vector and a row that is the whole operand test nothing.
"""

import contextlib
import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from common.core.case import Case
from common.describe.fields import WIDE, Axis, Broadcast, Choice, InvalidChoicesError
from common.describe.recipe import Choices, Drawn, Recipe
from common.describe.sweep import Options


def matters(recipe: Recipe, choices: Choices, name: str) -> bool:
    """Whether the option of this choice does something, as far as shows without TensorFlow."""
    field, shape, option = recipe.fields.get(name), choices["shape"], choices[name]
    if not math.prod(shape):
        return False
    if isinstance(field, Broadcast | Axis) and not field.matters(shape, option):
        return False
    drawn = recipe.draw(choices, 0)
    if name in drawn.idle:
        return False
    if isinstance(field, Choice) and option != field.options[0]:  # `derive` may ignore it
        with contextlib.suppress(InvalidChoicesError):
            return _content(drawn) != _content(recipe.draw(choices | {name: field.options[0]}, 0))
    return True


@dataclass
class Gaps:
    recipe: Recipe
    own: Options  # the op's attributes and choices
    make: Callable[[Choices], Case]
    usual: Choices
    covered: list[Choices]

    def cases(self) -> Iterator[Case]:
        """Each is as near to the usual case as `derive` allows."""
        for name, options in self.own.items():
            for option in options:
                having = (choices for choices in self.covered if choices[name] == option)
                if not any(matters(self.recipe, choices, name) for choices in having):
                    yield from self._first(self._near({name: option}), must_matter=name)
        shapes = [choices["shape"] for choices in self.covered if 0 not in choices["shape"]]
        if not any(size >= WIDE for shape in shapes for size in shape):
            yield from self._first(self._widened())

    def _first(self, candidates: Iterable[Choices], must_matter: str = "") -> list[Case]:
        """The first valid one, if any. `must_matter` names a choice that has to do something."""
        for choices in candidates:
            with contextlib.suppress(InvalidChoicesError):
                if not must_matter or matters(self.recipe, choices, must_matter):
                    case = self.make(choices)
                    self.covered.append(choices)
                    return [case]
        return []

    def _near(self, goal: Choices) -> Iterator[Choices]:
        """On each shape, and then with one other option too."""
        others = [{n: o} for n, options in self.own.items() if n not in goal for o in options[1:]]
        for other in [{}, *others]:
            for shape in self.recipe.tensor.all_shapes():
                yield self.usual | goal | other | {"shape": shape}

    def _widened(self) -> Iterator[Choices]:
        shape = self.usual["shape"]
        for axis in reversed(range(len(shape))):
            yield self.usual | {"shape": (*shape[:axis], WIDE, *shape[axis + 1 :])}


def _content(drawn: Drawn) -> object:
    return {n: (x.dtype, x.shape, x.tobytes()) for n, x in drawn.operands.items()}, drawn.attrs

"""Picks few combinations that still hold every option, or every pair of options.

Whether a combination is valid shows only by trying it, which pairwise libraries do not allow for.
"""

import itertools
import random
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

from common.core.case import Case
from common.describe.fields import InvalidChoicesError
from common.describe.recipe import Choices

Options = Mapping[str, Sequence[Any]]

TRIES = 40


class Sweep:
    def __init__(self, options: Options, make: Callable[[Choices], Case]) -> None:
        """The first of each list of options is the usual one."""
        self.options, self._make = options, make
        self.cases: dict[str, Case] = {}
        self._seen: set[frozenset[tuple[str, str]]] = set()  # options, alone and in pairs
        self._random = random.Random(0)
        self._tried: dict[str, Case | None] = {}  # by the choices; None where they are invalid

    def add(self, fixed: Choices, vary: Options | None = None, only_new: bool = False) -> bool:
        """Adds a case with these choices, least-used ones from `vary`, and the usual for the rest.

        If that is invalid, the rest stray further from the usual with each try.
        """
        vary = vary or {}
        for attempt in range(TRIES):
            choices = dict(fixed)
            left = [name for name in self.options if name not in fixed]
            for name in sorted(left, key=lambda _: self._random.random()):
                options = vary.get(name, self.options[name])
                if self._random.random() < attempt / 8:
                    choices[name] = options[int(self._random.random() * len(options))]
                elif name in vary:
                    choices[name] = max(options, key=lambda o: self._novelty(name, o, choices))
                else:
                    choices[name] = options[0]
            case = self._case(choices)
            if case is None or (only_new and case.id in self.cases):
                continue
            self.cases.setdefault(case.id, case)
            if vary:  # a case that tests something else may fail for that, and so covers nothing
                marks = [(name, repr(option)) for name, option in choices.items()]
                self._seen.update(map(frozenset, itertools.combinations_with_replacement(marks, 2)))
            return True
        return False

    def cover(self, vary: Options, names: Collection[str], at_once: int) -> list[Choices]:
        """Adds cases until each option, or pair of options, is in one. Returns the impossible."""
        impossible = []
        for group in itertools.combinations(sorted(names, key=lambda n: -len(vary[n])), at_once):
            for options in itertools.product(*(vary[name] for name in group)):
                goal = dict(zip(group, options, strict=True))
                marks = frozenset((name, repr(option)) for name, option in goal.items())
                if marks not in self._seen and not self.add(goal, vary):
                    impossible.append(goal)
        return impossible

    def _case(self, choices: Choices) -> Case | None:
        key = repr(sorted(choices.items()))
        if key not in self._tried:
            try:
                self._tried[key] = self._make(choices)
            except InvalidChoicesError:
                self._tried[key] = None
        return self._tried[key]

    def _novelty(self, name: str, option: Any, chosen: Choices) -> tuple[bool, int]:
        """Whether no case has this option yet, and how many new pairs it would make."""
        mark = (name, repr(option))
        pairs = (frozenset([mark, (other, repr(value))]) for other, value in chosen.items())
        return frozenset([mark]) not in self._seen, sum(pair not in self._seen for pair in pairs)

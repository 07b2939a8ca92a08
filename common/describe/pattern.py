"""The description of ops in company: the graphs that rewrites are meant for, and near misses.

A sweep changes many choices at once, and any one of them may keep a rewrite from matching. So a
near miss differs from a rewrite's own graph in one choice, or in two.
"""

import contextlib
import itertools
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from common.core.case import Case, tiers
from common.core.rewrite import Rewrite
from common.describe.fields import InvalidChoicesError
from common.describe.op import Op
from common.describe.recipe import Choices
from common.describe.sweep import Sweep

QUICK_MODES: list[Choices] = [{"shapes": "resized"}]
MODES: list[Choices] = [{"shapes": "dynamic"}, {"const": "none"}]  # of every rewrite's graph
RARE_MODES: list[Choices] = [{"shapes": "unranked"}, {"values": "ties"}]  # of the first one's


class Pattern(Op):
    """Takes its rewrites, and then the keywords of an Op. docs/patterns.md has an example."""

    def __init__(self, *rewrites: Rewrite, **description: Any) -> None:
        super().__init__(**description)
        self.rewrites = rewrites

    def cases(self, quick_only: bool = False) -> list[Case]:
        meant = self._meant()
        self.on_gpu = [case.id for case in meant]
        bases = [dict(rewrite.on) for rewrite in self.rewrites] or [{}]
        tensor, changes = self.recipe.tensor, list(self._changes())
        pairs = [a | b for a, b in itertools.combinations(changes, 2) if a.keys() != b.keys()]
        families = [{"values": family} for family in tensor.families]
        others = [{"dtype": dtype} for dtype in tensor.dtypes[1:]]
        others += [{"only": output} for output in self.outputs] + RARE_MODES
        quick = [*self._each_option(bases), *self._valid(bases[:1], QUICK_MODES + families)]
        wider = itertools.chain(
            self._valid(bases, changes + MODES), self._valid(bases[:1], pairs + others)
        )
        return tiers(
            precommit=self._completed([*meant, *map(self.pick, self.picked), *quick], meant[0]),
            nightly=[*map(self.pick, self.nightly), *(() if quick_only else wider)],
        )

    def _meant(self) -> list[Case]:
        cases: dict[str, Case] = {}
        for rewrite in self.rewrites:
            case = self.pick(rewrite.on)
            case = cases.get(case.id, case)
            cases[case.id] = replace(case, rewrites=(*case.rewrites, rewrite))
        return list(cases.values()) or [self.pick({})]

    def _changes(self) -> Iterator[Choices]:
        options = {"shape": self.recipe.tensor.main_shapes(), **self.own_options}
        return ({name: option} for name, listed in options.items() for option in listed[1:])

    def _each_option(self, bases: list[Choices]) -> Iterator[Case]:
        """Each on the first graph that it fits, with another shape or more if need be."""
        shapes = [{}, *({"shape": shape} for shape in self.recipe.tensor.main_shapes())]
        for change in self._changes():
            near = self._valid(bases, [shape | change for shape in shapes])
            yield next(near, None) or self._far(change)

    def _far(self, change: Choices) -> Case:
        sweep = Sweep(self.options, lambda choices: self.case(**choices))
        if not sweep.add(change):
            raise ValueError(f"no valid case has {change}. Remove it, or add a shape for it")
        return next(iter(sweep.cases.values()))

    def _valid(self, bases: Iterable[Choices], changes: Iterable[Choices]) -> Iterator[Case]:
        for base, change in itertools.product(bases, changes):
            with contextlib.suppress(InvalidChoicesError):
                yield self.case(**base | change)

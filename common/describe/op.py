"""The description of an op, and the case that one set of choices makes of it."""

import functools
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.random import Generator

from common.core import tflite_forms
from common.core.case import Case, tiers, words
from common.core.data import FLOATS
from common.core.errors import suggest
from common.core.tensors import Arrays, is_float
from common.core.tolerance import Rounding
from common.describe.coverage import Gaps
from common.describe.fields import Axis, Field, InvalidChoicesError, Tensor
from common.describe.recipe import POOLS, Choices, Derive, Recipe
from common.describe.sweep import Sweep
from common.describe.tiers import add_nightly, add_precommit

Pick = Case | Mapping[str, Any]  # a case written out, or the choices that differ from the usual

# The choices that every op has, beside those of its Tensor.
USUAL: Choices = dict(values="ordinary", const="usual", shapes="static", only=None, stripped=False)
GPU_CASES = 2  # the usual case, and one with other options


@dataclass(frozen=True)
class _Operands:
    """Draws the operands that one set of choices stands for."""

    recipe: Recipe
    choices: Choices
    attrs: Mapping[str, Any]

    def __call__(self, rng: Generator) -> Arrays:
        drawn = self.recipe.draw(self.choices, _seed(rng))
        if drawn.attrs != self.attrs:
            raise ValueError("an attribute from `derive` depends on the data. Make it a Choice")
        return drawn.operands


def choices_of(case: Case) -> Choices:
    """The choices that a case was derived from. One that is written out has none."""
    return case.operands.choices if isinstance(case.operands, _Operands) else {}


class Op:
    """Every other keyword names an operand or an attribute. docs/adding-an-op.md has examples."""

    def __init__(
        self,
        *,
        rounds: bool | Rounding = False,
        derive: Derive | None = None,
        const: Sequence[str] = (),
        outputs: Sequence[str] = (),
        picked: Sequence[Pick] = (),
        nightly: Sequence[Pick] = (),
        written: Sequence[Pick] = (),
        bench: Sequence[Pick] = (),
        harmless: Mapping[str, str] | None = None,
        extension: bool = False,
        **fields: Field,
    ) -> None:
        if strangers := [name for name, field in fields.items() if not isinstance(field, Field)]:
            raise TypeError(f"{strangers[0]} must be a Tensor, Broadcast, Axis, OneOf or Choice")
        if taken := [n for n in fields if n in (*USUAL, "dtype", "shape")]:
            raise ValueError(f"every op has a choice called {taken[0]}. Give this another name")
        self.rounding = Rounding() if rounds is True else rounds or None
        self.recipe = Recipe(fields, derive, bool(self.rounding))
        self.outputs, self.bench, self.harmless = tuple(outputs), bench, harmless or {}
        self._const = {*const, *(name for name, f in fields.items() if isinstance(f, Axis))}
        self.on_gpu: list[str] = []  # the ids of the GPU's default tier, once `cases` has run
        self.picked, self.nightly, self._extension = picked, nightly, extension
        self._written = written

    @functools.cached_property
    def own_options(self) -> dict[str, Sequence[Any]]:
        """The options of each choice that this op's fields define."""
        options = {}
        for name, field in self.recipe.fields.items():
            if not isinstance(field, Tensor):
                options[name] = field.options
            if isinstance(field, Axis) and field.dtypes:
                options[f"{name}_dtype"] = field.dtypes
        return options

    @functools.cached_property
    def options(self) -> dict[str, Sequence[Any]]:
        """The options of each choice that a sweep may change, to make a case valid."""
        tensor = self.recipe.tensor
        return {"dtype": tensor.dtypes[:1], "shape": tensor.all_shapes(), **self.own_options}

    @property
    def everyday_values(self) -> list[str]:
        """The kinds of data that no type's edge is near."""
        exact_floats = not self.rounding and self.recipe.tensor.dtypes[0] in FLOATS
        return ["ordinary", "ties", "fractions"] if exact_floats else ["ordinary", "ties"]

    def cases(self, quick_only: bool = False) -> list[Case]:
        """The nightly sweep takes most of the time, so a precommit run leaves it out."""
        options = self.options | {name: [usual] for name, usual in USUAL.items()}
        sweep = Sweep(options, lambda choices: self.case(**choices))
        about = (self.recipe.tensor, list(self.own_options), self.outputs, self.everyday_values)
        add_precommit(sweep, *about)
        quick = list(sweep.cases.values())
        if not quick_only:
            add_nightly(sweep, *about)
        self.on_gpu = [case.id for case in quick[:GPU_CASES]]
        return tiers(
            precommit=self._completed([*map(self.pick, self.picked), *quick], quick[0]),
            nightly=[*map(self.pick, self.nightly), *list(sweep.cases.values())[len(quick) :]],
        )

    def written_cases(self) -> list[Case]:
        """Those whose TFLite file the package's tflite.py writes. No other frontend runs them."""
        picked = map(self.pick, self._written)
        return [replace(case, tflite=tflite_forms.WRITTEN, tier="precommit") for case in picked]

    def _completed(self, quick: list[Case], usual: Case) -> list[Case]:
        """These cases, and more for what they leave untested, such as an option that is idle."""
        # One that tests another type or an edge may fail for that, and so covers nothing.
        plain = [
            choices
            for choices in map(choices_of, quick)
            if choices.get("dtype") == self.recipe.tensor.dtypes[0]
            and choices["values"] not in POOLS
        ]
        gaps = Gaps(
            self.recipe, self.own_options, lambda c: self.case(**c), choices_of(usual), plain
        )
        return [*quick, *gaps.cases()]

    def pick(self, pick: Pick) -> Case:
        try:
            return pick if isinstance(pick, Case) else self.case(**pick)
        except InvalidChoicesError:
            raise ValueError(f"the choices {pick} do not go together") from None

    def case(self, **chosen: Any) -> Case:
        """With the usual option for each choice that is left out. Raises InvalidChoicesError."""
        usual = USUAL | {name: options[0] for name, options in self.options.items()}
        usual["extension"] = self._extension
        for name in chosen.keys() - usual.keys():
            raise ValueError(f"there is no choice called {name}. {suggest(name, usual)}")
        choices = usual | chosen
        choices["shape"] = tuple(choices["shape"])
        sample = self.recipe.draw(choices, 0)
        const = self._constants(choices, sample.operands)
        unusual = [_word(n, choices[n]) for n in self.own_options if choices[n] != usual[n]]
        family = choices["values"] != "ordinary" and choices["values"]
        case = Case(
            words(choices["dtype"], choices["shape"], family, *unusual),
            _Operands(self.recipe, choices, sample.attrs),
            sample.attrs,
            const,
            choices["shapes"],
            extension=choices["extension"],
            only=choices["only"],
            stripped=choices["stripped"],
        )
        if choices["shapes"] in ("resized", "dynamic"):
            return replace(
                case, later=lambda rng: self.recipe.later_runs(choices, _seed(rng), const)
            )
        return case

    def _constants(self, choices: Choices, operands: Arrays) -> tuple[str, ...]:
        names = list(operands)
        usual = [name for name in names if name in self._const]
        others = [name for name in names if name not in self._const]
        ways = {
            "usual": usual,
            "none": [],
            "rest": usual + others[1:],
            "first": others[:1],
            "all": names,
        }
        const = ways[choices["const"]] if isinstance(choices["const"], str) else choices["const"]
        main = next(name for name, f in self.recipe.fields.items() if isinstance(f, Tensor))
        if choices["const"] == "first" and len(names) == 1 and main in names:
            raise InvalidChoicesError  # that is "all"
        # FP16 compression would change such a constant, and with it an answer that is exact.
        fine = choices["values"] == "fractions" and not self.rounding
        if fine and any(is_float(operands[name]) and _beyond_f16(operands[name]) for name in const):
            raise InvalidChoicesError
        return tuple(name for name in names if name in const)


def _beyond_f16(array: Any) -> bool:
    return not np.array_equal(array.real.astype(np.float16), array.real)


def _seed(rng: Generator) -> int:
    return int(rng.integers(2**63))


def _word(name: str, option: Any) -> str:
    """As in `padding_SAME`, `axis_minus1`, `strides_2x1` or `keep_dims`."""
    if isinstance(option, bool):
        return name if option else f"no_{name}"
    parts = (
        np.ravel(np.array(option, object)).tolist()
        if isinstance(option, tuple | list)
        else [option]
    )
    text = "x".join(map(str, parts)).replace("e-", "em").replace("-", "minus") or "none"
    return f"{name}_{re.sub(r'[^A-Za-z0-9.]+', '_', text)}"

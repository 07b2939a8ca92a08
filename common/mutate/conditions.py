"""Faults that bite only under a condition: one option, a size or a count past a threshold."""

import contextlib
import functools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from common.core.case import Case
from common.core.reference import Reference
from common.core.tensors import Array, Arrays, Shape
from common.describe import Choice, OneOf, Op
from common.describe.coverage import matters
from common.describe.fields import InvalidChoicesError
from common.describe.op import choices_of
from common.mutate.faults import Ask, Fault, last_wrong
from common.mutate.steps import has_steps, real_operands

FEW = 4
SIZES: dict[str, Callable[[Shape], bool]] = {
    f"a rank above {FEW}": lambda shape: len(shape) > FEW,
    f"more than {FEW} rows or steps": lambda shape: len(shape) > 1 and shape[0] > FEW,
    "an axis longer than 16": lambda shape: max(shape, default=0) > 16,
    "an axis longer than 64": lambda shape: max(shape, default=0) > 64,
    "more than 256 elements": lambda shape: math.prod(shape) > 256,
}

Counts = Callable[[Case], dict[str, int]]  # of its graph's trips, operands and outputs


def of_sizes(cases: Sequence[Case], operand: str) -> Iterator[Fault]:
    """Those that a case of either tier is large enough for."""

    @functools.cache
    def shapes(case: Case) -> list[Shape]:
        return [run[operand].shape for run in case.runs(0) if operand in run and run[operand].size]

    def reaches(past: Callable[[Shape], bool], case: Case) -> bool:
        return any(map(past, shapes(case)))

    for words, past in SIZES.items():
        applies = functools.partial(reaches, past)
        if any(map(applies, cases)):
            yield Fault(f"a fault with {words}", _all_wrong, applies)


def of_counts(quick: Sequence[Case], counts: Counts) -> Iterator[Fault]:
    """A graph with a loop or a list could have more of it, so these need no case to exist."""

    def exceeds(what: str, case: Case) -> bool:
        return counts(case).get(what, 0) > FEW

    for what in sorted({what for case in quick for what in counts(case)}):
        applies = functools.partial(exceeds, what)
        yield Fault(f"a fault with more than {FEW} {what}", _all_wrong, applies, needs_case=True)


def of_options(cases: Sequence[Case], op: Op, ask: Ask) -> Iterator[Fault]:
    """For each option a wrong answer, and the answer that the usual option would give."""
    for name, options in op.own_options.items():
        field = op.recipe.fields.get(name)
        for option in options if len(options) > 1 else ():
            having = [case for case in cases if _has(case, name, option)]
            uses_it = functools.partial(_has_and_uses, op, name, option)
            # An option may be idle in every valid case, as the axis of Squeeze is.
            applies = uses_it if any(map(uses_it, having)) else having.__contains__
            yield Fault(f"a fault with {name}={_spelt(option)}", _all_wrong, applies)
            as_attribute = isinstance(field, OneOf) and (len(options) == 2 or type(option) is str)
            if isinstance(field, Choice) and option != options[0] and not as_attribute:
                as_usual = functools.partial(_as_usual, ask, op, name)
                yield Fault(f"{name}={_spelt(option)} ignored", as_usual, applies)


def _has(case: Case, name: str, option: Any) -> bool:
    choices = choices_of(case)
    return name in choices and repr(choices[name]) == repr(option)


def _has_and_uses(op: Op, name: str, option: Any, case: Case) -> bool:
    return _has(case, name, option) and matters(op.recipe, choices_of(case), name)


def _spelt(option: Any) -> str:
    return str(option).replace(" ", "")


def _all_wrong(case: Case, reference: Reference) -> Arrays:
    return {
        name: last_wrong(x, has_steps(reference, name)) if x.size else x
        for name, x in reference.expected.items()
    }


def _as_usual(ask: Ask, op: Op, name: str, case: Case, reference: Reference) -> Arrays:
    """The case keeps its data, but for the operands that the option itself decides."""
    choices = choices_of(case)
    with contextlib.suppress(InvalidChoicesError):
        own = op.recipe.draw(choices, 0).operands
        usual = op.recipe.draw(choices | {name: op.own_options[name][0]}, 0)
        same = (n for n, x in usual.operands.items() if n in own and _equal(x, own[n]))
        given = real_operands(case, reference)
        operands = usual.operands | {n: given[n] for n in same if n in given}
        const = tuple(n for n in case.const if n in operands)
        return ask(
            case, reference, replace(case, operands=operands, attrs=usual.attrs, const=const)
        )
    return {}


def _equal(one: Array, other: Array) -> bool:
    return (one.shape, one.tobytes()) == (other.shape, other.tobytes())

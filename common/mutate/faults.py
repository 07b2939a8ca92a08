"""The faults that any op can have. Each says what OpenVINO would answer if it had that fault."""

import functools
import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from common.core.case import Case
from common.core.reference import Reference
from common.core.tensors import Array, Arrays, is_float, split_name
from common.engines.outcome import Outcome
from common.mutate.steps import has_steps, moved, real_operands

DRIFT = 3e-5
DRIFT_STEPS, WRONG_STEPS = 2, 4  # in a quantised file, where a right answer may be one step off

# The answer to the last case in place of the first, whose reference this is. Empty if it has none.
Ask = Callable[[Case, Reference, Case], Arrays]
Change = Callable[[Array, bool], Array]  # of one output, and whether that is in steps


@dataclass(frozen=True)
class Fault:
    name: str
    answer: Callable[[Case, Reference], Arrays]  # the outputs that it replaces
    applies: Callable[[Case], bool] = lambda _: True
    must_show: bool = False  # swapped operands may change only the rounding, and rightly pass
    needs_case: bool = False  # it survives if it applies to no case of either tier


def faults(
    ran: Sequence[tuple[Case, Outcome]], cases: list[Case], usual: Case, ask: Ask
) -> Iterator[Fault]:
    """`ran` is the precommit tier, and `cases` holds both tiers."""
    first_values: Arrays = {}
    for outcome in (outcome for _, outcome in ran if outcome.actual):
        for name, value in outcome.reference.expected.items():
            if value.size:
                first_values.setdefault(split_name(name)[0], value.reshape(-1)[0])
    for name, first in first_values.items():
        changes: dict[str, Change] = {
            "a drift in": _drifted,
            "a wrong last element in": last_wrong,
            "a constant answer for": functools.partial(_constant, first),
        }
        for words, change in changes.items():
            answer = functools.partial(_of_output, name, change)
            yield Fault(f"{words} {name.removesuffix(':0')}", answer, must_show=True)

    ordinary = (
        real_operands(case, outcome.reference) for case, outcome in ran if not case.origin
    )  # no witness: too tiny
    pairs = {pair for operands in ordinary for pair in _alike(operands)}
    for one, other in sorted(pairs):
        yield Fault(f"{one} and {other} swapped", functools.partial(_swapped, ask, one, other))
    for name, option in sorted({found for case in cases for found in _options(case, usual)}):
        yield Fault(
            f"{name}{option} ignored",
            functools.partial(_ignored, ask, name, usual),
            functools.partial(_has_option, (name, option), usual),
        )


def _of_output(name: str, change: Change, case: Case, reference: Reference) -> Arrays:
    own = {n: x for n, x in reference.expected.items() if split_name(n)[0] == name and x.size}
    with np.errstate(all="ignore"):
        return {n: change(x, has_steps(reference, n)) for n, x in own.items()}


def _drifted(array: Array, in_steps: bool) -> Array:
    if in_steps:
        return moved(array, DRIFT_STEPS)
    drifted = array.astype(np.float64) * (1 + DRIFT) if is_float(array) else array
    return np.asarray(drifted).astype(array.dtype)


def last_wrong(array: Array, in_steps: bool) -> Array:
    if array.dtype.kind == "S":
        return np.array([*array.flat[:-1], array.flat[-1] + b"x"]).reshape(array.shape)
    wrong, last = array.copy(), array.flat[-1]
    if in_steps:
        wrong.flat[-1] = moved(array, WRONG_STEPS).flat[-1]
    elif is_float(array):
        with np.errstate(over="ignore"):
            wrong.flat[-1] = last * 1.01 if np.isfinite(last) and last else 0.01
    else:
        wrong.reshape(-1).view(f"u{array.itemsize}")[-1] ^= 1
    return wrong


def _constant(value: Array, array: Array, _in_steps: bool) -> Array:
    same_kind = (value.dtype.kind == "S") == (array.dtype.kind == "S")
    return np.full(array.shape, value).astype(array.dtype) if same_kind else array


def _alike(operands: Arrays) -> Iterator[tuple[str, str]]:
    for one, other in itertools.combinations(sorted(operands), 2):
        if (operands[one].dtype, operands[one].shape) == (
            operands[other].dtype,
            operands[other].shape,
        ):
            yield one, other


def _swapped(ask: Ask, one: str, other: str, case: Case, reference: Reference) -> Arrays:
    operands = real_operands(case, reference)
    if not {one, other} <= operands.keys():
        return {}
    swapped = operands | {one: operands[other], other: operands[one]}
    return ask(case, reference, replace(case, operands=swapped))


def _ignored(ask: Ask, name: str, usual: Case, case: Case, reference: Reference) -> Arrays:
    attrs = {key: value for key, value in case.attrs.items() if key != name}
    attrs |= {name: usual.attrs[name]} if name in usual.attrs else {}
    return ask(case, reference, replace(case, operands=real_operands(case, reference), attrs=attrs))


def _options(case: Case, usual: Case) -> Iterator[tuple[str, str]]:
    """The attributes that differ from the usual. A word is an option of its own, as in `=VALID`."""
    for name, value in case.attrs.items():
        if value != usual.attrs.get(name):
            yield name, f"={value}" if isinstance(value, str) and value.isidentifier() else ""


def _has_option(option: tuple[str, str], usual: Case, case: Case) -> bool:
    return option in _options(case, usual)

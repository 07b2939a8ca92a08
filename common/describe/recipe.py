"""From one set of choices to the operands and attributes that they stand for."""

import functools
import inspect
import zlib
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator

from common.core import data
from common.core.data import Fill
from common.core.tensors import Array, Arrays, Shape, is_float
from common.describe.fields import (
    IDLE,
    Axis,
    Broadcast,
    Choice,
    Field,
    InvalidChoicesError,
    OneOf,
    Tensor,
    require,
)

Choices = dict[str, Any]
Derive = Callable[..., Mapping[str, Any] | None]

# Families that put a few odd values among ordinary ones, or each against each for two operands.
POOLS: dict[str, Callable[[str], Array]] = {
    "specials": data.specials,
    "infinities": lambda dtype: data.specials(dtype)[1:],
    "extremes": data.extremes,
}
FILLS: dict[str, Fill] = {"ties": data.ties, "fractions": data.fractions, "large": data.large}


@dataclass(frozen=True)
class Drawn:
    operands: Arrays
    attrs: dict[str, Any]
    idle: Collection[str] = ()  # the choices that `derive` says do nothing here


@dataclass(frozen=True)
class Recipe:
    fields: Mapping[str, Field]
    derive: Derive | None
    rounds: bool

    @functools.cached_property
    def tensor(self) -> Tensor:
        tensors = [field for field in self.fields.values() if isinstance(field, Tensor)]
        if len(tensors) != 1:
            raise ValueError("an Op has one Tensor. Make the others with Broadcast or `derive`")
        return tensors[0]

    def draw(self, choices: Choices, seed: int, fresh: Collection[str] = (), run: int = 0) -> Drawn:
        """Raises InvalidChoicesError. In each `run`, only the `fresh` operands get other data."""

        def rng_for(name: str) -> Generator:
            return np.random.default_rng([seed, zlib.crc32(name.encode()), run * (name in fresh)])

        given: dict[str, Any] = {}
        for name, field in self.fields.items():
            if isinstance(field, Tensor | Broadcast):
                given[name] = self._data(name, choices, rng_for(name))
            elif isinstance(field, Axis):
                given[name] = _axes(field, name, choices)
            else:
                given[name] = field.value(choices[name])
        for_derive_only = {
            n for n, f in self.fields.items() if isinstance(f, Choice) and type(f) is not OneOf
        }
        derived = self._derive(given, choices, rng_for("derive")) if self.derive else {}
        idle = derived.pop(IDLE, ())
        operands, attrs = {}, {}
        for name, x in ({n: given[n] for n in given if n not in for_derive_only} | derived).items():
            if isinstance(x, np.ndarray | np.generic):
                operands[name] = np.asarray(x)
            elif x is not None:
                attrs[name] = x
        return Drawn(operands, attrs, idle)

    def later_runs(self, choices: Choices, seed: int, const: Collection[str]) -> list[Arrays]:
        """Operands for two more runs of the first one's graph: a larger, and then another shape."""
        first, shape = self.draw(choices, seed), choices["shape"]
        fed = first.operands.keys() - set(const)
        growing = [axis for axis, size in enumerate(shape) if size != 1]

        def resized(axes: Collection[int], factor: int, run: int) -> Arrays | None:
            sizes = tuple((n * factor or factor) if a in axes else n for a, n in enumerate(shape))
            try:
                again = self.draw(choices | {"shape": sizes}, seed, fed, run)
            except InvalidChoicesError:
                return None
            kept = {name: first.operands[name] for name in const}
            if sizes == shape and _follows_fed_data(kept, again):
                return None
            return again.operands | kept if _same_graph(first, again, const) else None

        all_but_one = ([a for a in growing if a != left] for left in growing[::-1])
        for axes in (growing, *all_but_one, *([axis] for axis in growing), []):
            if (axes or not growing) and (larger := resized(axes, 2, 1)):
                return [run for run in (larger, resized(axes[-1:], 3, 2)) if run]
        return [run for run in [resized([], 1, 1)] if run]

    def _data(self, name: str, choices: Choices, rng: Generator) -> Array:
        dtype, shape, family = choices["dtype"], choices["shape"], choices["values"]
        field = self.fields[name]
        assert isinstance(field, Tensor | Broadcast)
        partners = [n for n, f in self.fields.items() if isinstance(f, Broadcast)]
        if isinstance(field, Broadcast):
            require(choices[name] != "crossed" or 1 in shape)
            shape = field.shape(shape, choices[name])
        if fill := self.tensor.families.get(family) or FILLS.get(family):
            return np.asarray(fill(rng, dtype, shape))
        array = np.array(self._ordinary(field)(rng, dtype, shape))
        if family == "ordinary":
            return array
        if family not in POOLS:
            raise ValueError(f"there are no {family!r} values. Add them to the Tensor's `families`")
        pool = POOLS[family](dtype)
        if partners:  # the first of them moves one step for each round of the others
            pairs = np.repeat(pool, len(pool)) if name == partners[0] else np.tile(pool, len(pool))
            array.flat[: len(pairs)] = pairs[: array.size]
            return array
        if family == "extremes" and self.rounds and is_float(pool):
            pool = data.lone_extremes(dtype)
        return data.scattered(rng, array, pool)

    def _ordinary(self, field: Tensor | Broadcast) -> Fill:
        return (
            field.values or self.tensor.values or (data.moderate if self.rounds else data.distinct)
        )

    def _derive(self, given: dict[str, Any], choices: Choices, rng: Generator) -> dict[str, Any]:
        def draw(shape: Shape, dtype: str = choices["dtype"]) -> Array:
            return np.asarray(self._ordinary(self.tensor)(rng, dtype, tuple(shape)))

        assert self.derive is not None
        about = {name: choices[name] for name in ("dtype", "values", "only", "const", "shapes")}
        offered = {"rng": rng, "draw": draw, **about, **given}
        if unknown := [name for name in self._parameters if name not in offered]:
            raise ValueError(
                f"`derive` asks for {unknown[0]}, but there is only {', '.join(offered)}"
            )
        return dict(self.derive(**{name: offered[name] for name in self._parameters}) or {})

    @functools.cached_property
    def _parameters(self) -> list[str]:
        return list(inspect.signature(self.derive).parameters) if self.derive else []


def _axes(field: Axis, name: str, choices: Choices) -> Any:
    option, rank = choices[name], len(choices["shape"]) + field.extra
    listed = [option] if isinstance(option, int) else list(option)
    require(all(-rank <= axis < rank for axis in listed))
    require(len({axis % rank for axis in listed}) == len(listed))
    if field.dtypes:
        return np.array(option, choices[f"{name}_dtype"])
    return option if isinstance(option, int) else listed


def _same_graph(first: Drawn, again: Drawn, const: Collection[str]) -> bool:
    """Constant weights are kept from the first run. Constant axes and sizes must be equal."""

    def fits(name: str, one: Array, other: Array) -> bool:
        if name not in const:
            return one.ndim == other.ndim and one.dtype.kind == other.dtype.kind
        return one.shape == other.shape and (is_float(one) or np.array_equal(one, other))

    return (first.attrs, first.operands.keys()) == (again.attrs, again.operands.keys()) and all(
        fits(name, array, again.operands[name]) for name, array in first.operands.items()
    )


def _follows_fed_data(constants: Arrays, again: Drawn) -> bool:
    """Whether one changed with the fed data alone, as Range's limit does with its start."""
    drawn = {name: array.tobytes() for name, array in again.operands.items()}
    return any(array.tobytes() != drawn.get(name) for name, array in constants.items())

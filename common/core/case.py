"""A case is one named graph with its inputs."""

import functools
import hashlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from common.core import tflite_forms
from common.core.rewrite import Rewrite
from common.core.tensors import Array, Arrays, as_tensor
from common.core.tolerance import Rounding

Tier = Literal["precommit", "nightly"]
Draw = Callable[[np.random.Generator], Mapping[str, Array]]
DrawLater = Callable[[np.random.Generator], Sequence[Mapping[str, Array]]]
# What the placeholders declare. "resized" leaves open only the sizes that change between runs.
Shapes = Literal["static", "resized", "dynamic", "unranked"]


@dataclass(frozen=True, eq=False)
class Case:
    name: str  # words joined by hyphens
    operands: Mapping[str, Array] | Draw  # the data, or a function that draws it
    attrs: Mapping[str, Any] = field(default_factory=dict)  # the builder's other arguments
    const: tuple[str, ...] = ()  # operands that are built into the graph; the rest are fed
    shapes: Shapes = "static"
    extension: bool = False  # convert with the op's extension.py
    exact: bool = False  # the data leaves nothing to round, so no tolerance applies
    tier: Tier = "nightly"
    op: str = ""  # filled in from the folder's name
    only: str | None = None  # the one output to keep; the op's others stay unused
    stripped: bool = False  # attributes at their defaults are left out, as in a SavedModel
    later: Sequence[Mapping[str, Array]] | DrawLater = ()  # more runs of the same compiled model
    rounding: Rounding | None = None  # filled in from the op's description
    origin: str = ""  # a digest of data that comes from outside the op's code, as a witness's does
    tflite: str | None = None  # in a TFLite cell, the form of the file that is made of its graph
    rewrites: tuple[Rewrite, ...] = ()  # those that this graph is meant to set off

    @functools.cached_property
    def id(self) -> str:
        return words(
            self.op,
            self.name,
            *(f"const_{operand}" for operand in self.const),
            self.shapes != "static" and self.shapes,
            self.extension and "extension",
            self.only and f"only_{self.only}",
            self.stripped and "stripped",
            self.tflite in tflite_forms.NAMED and self.tflite,
        )

    def arrays(self, seed: int) -> Arrays:
        """The operands' data, which depends on the seed and the id alone."""
        return self.runs(seed)[0]

    def runs(self, seed: int, attempt: int = 0) -> list[Arrays]:
        """The operands of the first run and of each later one. Each attempt draws other data."""
        text = f"{seed} {self.id} {attempt}" if attempt else f"{seed} {self.id}"
        entropy = list(hashlib.sha256(text.encode()).digest())
        first, later = self.operands, self.later
        first = first(np.random.default_rng(entropy)) if callable(first) else first
        later = later(np.random.default_rng(entropy)) if callable(later) else later
        return [{name: as_tensor(x) for name, x in run.items()} for run in (first, *later)]

    def content(self) -> object:
        """Equal for two cases of one id that ask the same question."""
        operands = (item for run in self.runs(0) for item in run.items())
        return (
            [(name, x.dtype, x.shape, x.tobytes()) for name, x in operands],
            self.attrs,
            self.exact,
        )


def words(*parts: str | tuple[int, ...] | bool | None) -> str:
    """Joins the parts of a name, with shapes as `2x3`, leaving out False, None and ''."""
    spelled = (("x".join(map(str, p)) or "scalar") if isinstance(p, tuple) else p for p in parts)
    return "-".join(str(part) for part in spelled if part)


def tiers(*, precommit: Iterable[Case], nightly: Iterable[Case]) -> list[Case]:
    """Both lists as one. Sweeps may overlap: a case that comes twice is kept once."""
    first: dict[str, Case] = {}
    return [
        case
        for case in [*(replace(case, tier="precommit") for case in precommit), *nightly]
        if first.setdefault(case.id, case) is case or first[case.id].content() != case.content()
    ]

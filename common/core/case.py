"""A case is one named graph with its inputs."""

import hashlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from common.core.tensors import Array, Arrays, as_tensor

Tier = Literal["precommit", "nightly"]
Draw = Callable[[np.random.Generator], Mapping[str, Array]]


@dataclass(frozen=True, eq=False)
class Case:
    name: str  # words joined by hyphens; known failures match on them
    operands: Mapping[str, Array] | Draw  # the data, or a function that draws it
    attrs: Mapping[str, Any] = field(default_factory=dict)  # the builder's other arguments
    const: tuple[str, ...] = ()  # operands that are built into the graph; the rest are fed
    shapes: Literal["static", "dynamic", "unranked"] = "static"  # what the placeholders declare
    extension: bool = False  # convert with the op's extension.py
    exact: bool = False  # the data leaves nothing to round, so no tolerance applies
    tier: Tier = "nightly"
    op: str = ""  # filled in from the folder's name

    @property
    def id(self) -> str:
        return words(
            self.op,
            self.name,
            *(f"const_{operand}" for operand in self.const),
            self.shapes != "static" and self.shapes,
            self.extension and "extension",
        )

    def arrays(self, seed: int) -> Arrays:
        """The operands' data, which depends on the seed and the id alone."""
        operands = self.operands
        if callable(operands):
            entropy = hashlib.sha256(f"{seed} {self.id}".encode()).digest()
            operands = operands(np.random.default_rng(list(entropy)))
        return {name: as_tensor(value) for name, value in operands.items()}

    def content(self) -> object:
        """Equal for two cases of one id that ask the same question."""
        data = [(name, x.dtype, x.shape, x.tobytes()) for name, x in self.arrays(0).items()]
        return data, self.attrs, self.exact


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

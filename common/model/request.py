"""What the user asks of `layercheck model`."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from common.core.cell import Cell
from common.core.errors import UsageError, suggest
from common.core.tensors import Shape
from common.judge.movement import UserTolerance
from common.model.preparation import Preparation
from common.model.source import ModelFile

EVERY_OUTPUT = ""  # in place of a name


@dataclass(frozen=True)
class Tolerances:
    """--rtol and --atol, each by the name of its output."""

    rtol: Mapping[str, float] = field(default_factory=dict)
    atol: Mapping[str, float] = field(default_factory=dict)

    def by_output(self, outputs: list[str]) -> dict[str, UserTolerance]:
        """An output that is not here keeps its measured bound."""
        rtol, atol = (_resolved(typed, outputs) for typed in (self.rtol, self.atol))
        return {
            name: UserTolerance(rtol.get(name, 0), atol.get(name, 0)) for name in {*rtol, *atol}
        }


@dataclass(frozen=True, kw_only=True)
class CheckRequest:
    source: ModelFile
    cell: Cell
    precision_named: bool = False  # to the cell's precision; otherwise all that ships is checked
    out: Path  # where the culprits' folders go
    data: list[Path] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)  # what else their folder holds
    image_size: Shape | None = None
    preparation: Preparation = field(default_factory=Preparation)
    raw: bool = False  # the IR prepares its data itself
    ir: Path | None = None
    shapes: dict[str, Shape] = field(default_factory=dict)
    signature: str | None = None
    inputs: tuple[str, ...] = ()  # with `outputs`, the ends of the part to check
    outputs: tuple[str, ...] = ()
    tolerances: Tolerances = field(default_factory=Tolerances)
    agreement: float | None = None  # the least share of top classes that quantising must keep
    trust: bool = False
    seed: int = 0
    timed: bool = False


def _resolved(typed: Mapping[str, float], outputs: list[str]) -> dict[str, float]:
    values = dict.fromkeys(outputs, typed[EVERY_OUTPUT]) if EVERY_OUTPUT in typed else {}
    folded = {name.removesuffix(":0").lower(): name for name in outputs}
    for word, value in typed.items():
        if word != EVERY_OUTPUT:
            name = word if word in outputs else folded.get(word.removesuffix(":0").lower())
            if name is None:
                raise UsageError(
                    f"A tolerance names {word!r}, which is no output of the model. "
                    f"{suggest(word, outputs)}"
                )
            values[name] = value
    return values

"""A graph as steps, each of which is one call of an op's builder."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from common.core.tensors import Arrays
from common.core.tolerance import Rounding
from common.explore.graphs.protocol import Makeup


@dataclass(frozen=True, eq=False)
class Step:
    name: str
    op: str
    build: Callable[..., Mapping[str, Any]]
    reads: Mapping[str, str]  # the name of the value for each of the builder's operands
    attrs: Mapping[str, Any]
    makes: Mapping[str, str]  # likewise for its outputs
    rounding: Rounding | None = None  # with one, even a zero among its results may be a little off


@dataclass(frozen=True)
class Graph:
    steps: list[Step] = field(default_factory=list)
    values: Arrays = field(default_factory=dict)  # operands, and TensorFlow's results
    const: set[str] = field(default_factory=set)
    exposed: set[str] = field(default_factory=set)  # outputs, even if a step reads them

    @property
    def read(self) -> list[str]:
        return list(dict.fromkeys(name for step in self.steps for name in step.reads.values()))

    @property
    def made(self) -> list[str]:
        return [name for step in self.steps for name in step.makes.values()]

    @property
    def operands(self) -> Arrays:
        made = self.made
        return {name: self.values[name] for name in self.read if name not in made}

    @property
    def outputs(self) -> list[str]:
        read = self.read
        return [name for name in self.made if name in self.exposed or name not in read]

    @property
    def floor(self) -> float:
        """The absolute error that its ops are allowed, which a result of all zeros cannot show."""
        return sum(step.rounding.floor for step in self.steps if step.rounding)

    def step(self, name: str) -> Step:
        return next(step for step in self.steps if step.name == name)

    def cut(self, kept: Collection[str] | None, hidden: Collection[str] = ()) -> "Graph":
        """What a dropped step read becomes an output, since a second reader can stop a rewrite."""
        steps = [step for step in self.steps if kept is None or step.name in kept]
        dropped = Graph([step for step in self.steps if step not in steps])
        return replace(self, steps=steps, exposed={*self.exposed, *dropped.read} - set(hidden))

    def outline(self) -> Makeup:
        maker = {name: step.name for step in self.steps for name in step.makes.values()}
        return Makeup(
            {step.name: step.op for step in self.steps},
            {s.name: [maker[n] for n in s.reads.values() if n in maker] for s in self.steps},
            [name for name in self.outputs if name in self.read],
        )

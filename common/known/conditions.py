"""A `when`, parsed, and whether a node meets it. docs/recording-a-failure.md lists the keys."""

import functools
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from common.core import layout
from common.core.facts import Facts
from common.core.files import flatten
from common.core.terms import holds, spell
from common.judge import checks

_LINK = re.compile(r"(\w+\.(?:from|into))\.(.+)")


@dataclass(frozen=True)
class When:
    facts: dict[str, Any]  # a condition for each key of the node itself
    predicate: Callable[[Facts], bool] | None
    neighbours: dict[str, "When"]  # by link, such as `x.from`
    through: str | None  # for a neighbour: it may lie beyond any number of these ops

    @classmethod
    def parse(cls, table: Mapping[str, Any], folder: Path, is_neighbour: bool = False) -> "When":
        """`satisfies` names a function in the folder's checks.py. Raises ValueError."""
        facts, linked = {}, dict[str, dict[str, Any]]()
        for key, wanted in flatten(table):
            if link := _LINK.fullmatch(key):
                linked.setdefault(link[1], {})[link[2]] = wanted
            else:
                facts[key] = wanted
        predicate = facts.pop("satisfies", None)
        if predicate is not None and not callable(predicate):
            if folder.name in layout.ROOTS or not str(predicate).isidentifier():
                raise ValueError("`satisfies` names one function in the checks.py beside the entry")
            predicate = functools.partial(checks.satisfies, folder, str(predicate))
        neighbours = {link: cls.parse(theirs, folder, True) for link, theirs in linked.items()}
        through = facts.pop("through", None) if is_neighbour else None
        return cls(facts, predicate, neighbours, through)

    @property
    def op(self) -> str:
        return spell(self.facts.get("op", "*"))

    def asks_only(self, *traits: str) -> bool:
        """Whether it puts no condition but on these, such as `op` and `dtype`."""
        others = [key for key in self.facts if key.rpartition(".")[2] not in traits]
        return not (others or self.predicate or self.neighbours)

    def with_neighbours(self) -> Iterator["When"]:
        yield self
        for neighbour in self.neighbours.values():
            yield from neighbour.with_neighbours()

    def is_met_by(self, node: Facts, graph: Mapping[str, Facts]) -> bool:
        """`graph` has the nodes by name."""
        return (
            all(holds(wanted, _lookup(node, key)) for key, wanted in self.facts.items())
            and all(when._is_met_along(link, node, graph) for link, when in self.neighbours.items())
            and (self.predicate is None or self.predicate(node))
        )

    def _is_met_along(self, link: str, start: Facts, graph: Mapping[str, Facts]) -> bool:
        onwards, names, seen = f"any.{link.partition('.')[2]}", _linked(start, link), set[str]()
        while nodes := [graph[name] for name in names if name in graph]:
            if any(self.is_met_by(node, graph) for node in nodes):
                return True
            seen |= names
            passed = (node for node in nodes if self.through and holds(self.through, [node.op]))
            names = {name for node in passed for name in _linked(node, onwards)} - seen
        return False


def _linked(node: Facts, link: str) -> set[str]:
    owner, _, way = link.partition(".")
    if owner not in ("any", "any_input", "any_output"):
        return set(node.links.get(link, ()))
    return {name for key, names in node.links.items() if key.endswith(way) for name in names}


def _lookup(node: Facts, key: str) -> list[str]:
    if key == "op":
        return [node.op]
    owner, _, trait = key.rpartition(".")
    if owner == "graph":
        return node.graph.get(trait, [])
    if owner:
        inputs, outputs = [*node.inputs.values()], [*node.outputs.values()]
        groups = {"any": inputs + outputs, "any_input": inputs, "any_output": outputs}
        groups["constant"] = [traits for traits in inputs if traits["const"] == ["true"]]
        if owner not in groups:
            return node.trait(owner, trait)
        return [value for traits in groups[owner] for value in traits.get(trait, [])]
    if key == "const":
        return node.constants
    if key == "fed":
        return [name for name in node.inputs if "false" in node.trait(name, "const")]
    if key in ("empty", "dynamic", "unranked"):
        return [spell("true" in _lookup(node, f"any.{key}"))]
    if key == "widened":
        fed, made = node.shapes(*_lookup(node, "fed")), node.shapes(*node.outputs)
        return [spell(bool(fed and node.shapes(*node.constants) and made - fed))]
    if key == "broadcast":
        return [spell(len({tuple(node.trait(name, "shape")) for name in node.data}) > 1)]
    if key in node.attrs and key not in ("dtype", "rank", "values"):
        return node.attrs[key]
    return [value for name in node.data for value in node.trait(name, key)]

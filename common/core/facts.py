"""What can be read from a node of any graph, and the conditions that known failures put on it."""

import functools
import operator
import re
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any

import msgspec

Traits = dict[str, list[str]]  # each holds all its values: a list of tensors has several ranks

_LINK = re.compile(r"(\w+\.(?:from|into))\.(.+)")
COMPARISON = re.compile(r"(<=|>=|<|>)(.+)")
_OPERATORS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


class Facts(msgspec.Struct, frozen=True, omit_defaults=True):
    op: str
    name: str = ""
    attrs: Traits = {}
    inputs: dict[str, Traits] = {}  # by the names that TensorFlow's documentation gives them
    outputs: dict[str, Traits] = {}
    data: list[str] = []  # the tensors of the op's main type, unlike its axes or indices
    graph: Traits = {}
    links: dict[str, list[str]] = {}  # the neighbours' names, under `x.from` and `y.into`

    def lookup(self, key: str) -> list[str]:
        """docs/recording-a-failure.md lists the keys."""
        if key == "op":
            return [self.op]
        tensors = {**self.outputs, **self.inputs}
        everything = [*self.inputs.values(), *self.outputs.values()]
        owner, _, trait = key.rpartition(".")
        if owner == "graph":
            return self.graph.get(trait, [])
        if owner:
            groups = {
                "constant": [t for t in self.inputs.values() if t["const"] == ["true"]],
                "any": everything,
                "any_input": list(self.inputs.values()),
                "any_output": list(self.outputs.values()),
            }
            return _gather(groups.get(owner, [tensors.get(owner, {})]), trait)
        if key in ("const", "fed"):
            wanted = spell(key == "const")
            return [name for name, traits in self.inputs.items() if wanted in traits["const"]]
        if key in ("empty", "dynamic", "unranked"):
            return [spell("true" in _gather(everything, key))]
        if key in ("widened", "vector_fits"):
            return [spell(self._is_widened())] if key == "widened" else self._axes_that_fit()
        data = [tensors[name] for name in self.data]
        if key == "broadcast":
            return [spell(len({tuple(traits.get("shape", ())) for traits in data}) > 1)]
        if key in ("dtype", "rank", "values") or key not in self.attrs:
            return _gather(data, key)
        return self.attrs[key]

    def _shapes(self, key: str) -> set[str]:
        """Of the `const` inputs, or of the `fed` ones."""
        return set(_gather([self.inputs[name] for name in self.lookup(key)], "shape"))

    def _is_widened(self) -> bool:
        fed, made = self._shapes("fed"), self.lookup("any_output.shape")
        return bool(fed and self._shapes("const")) and not fed.issuperset(made)

    def _axes_that_fit(self) -> list[str]:
        vectors = self._shapes("const") - {"1", "scalar"}
        made = (shape.split("x") for shape in self.lookup("any_output.shape"))
        return [str(axis) for sizes in made for axis, size in enumerate(sizes) if size in vectors]

    def satisfy(self, conditions: Mapping[str, Any], graph: Sequence["Facts"] = ()) -> bool:
        """`graph` holds the nodes among which this one's neighbours are."""
        if not holds(conditions.get("op", "*"), [self.op]):  # as for nearly every entry
            return False
        own, linked = split_links(conditions)
        return all(holds(wanted, self.lookup(key)) for key, wanted in own.items()) and all(
            self._has_neighbour(link, theirs, graph) for link, theirs in linked.items()
        )

    def _has_neighbour(self, link: str, wanted: dict[str, Any], graph: Sequence["Facts"]) -> bool:
        """With `through`, it may lie beyond any number of such ops, in the same direction."""
        through, onwards = wanted.get("through"), f"any.{link.partition('.')[2]}"
        conditions = {key: value for key, value in wanted.items() if key != "through"}
        names, seen = set(self._linked(link)), set[str]()
        while nodes := [node for node in graph if node.name in names]:
            if any(node.satisfy(conditions, graph) for node in nodes):
                return True
            seen |= names
            passed = (node for node in nodes if through and holds(through, [node.op]))
            names = {name for node in passed for name in node._linked(onwards)} - seen
        return False

    def _linked(self, link: str) -> list[str]:
        owner, _, way = link.partition(".")
        if owner not in ("any", "any_input", "any_output"):
            return self.links.get(link, [])
        return [name for key, names in self.links.items() if key.endswith(way) for name in names]


def holds(condition: object, values: list[str]) -> bool:
    """Every term must fit one of the values. `a|b` is either, and `!a` is none of them."""
    return _holds(spell(condition), tuple(values))


@functools.lru_cache(maxsize=1 << 14)  # the same few questions come up for every case
def _holds(condition: str, values: tuple[str, ...]) -> bool:
    def present(term: str) -> bool:
        return any(_fits(choice, value) for choice in term.split("|") for value in values)

    terms = condition.split()
    return all(present(term.lstrip("!")) != term.startswith("!") for term in terms)


def spell(value: object) -> str:
    """As facts and conditions both write a value."""
    if isinstance(value, bool):
        return str(value).lower()
    return f"{value:g}" if isinstance(value, float) else str(value)


def flatten(conditions: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """TOML reads `x.rank = 2` as a table inside a table."""
    for key, value in conditions.items():
        if isinstance(value, Mapping):
            yield from flatten(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def split_links(conditions: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, dict[str, Any]]]:
    """The conditions on the node itself, and those on each of its neighbours."""
    own: dict[str, Any] = {}
    linked: dict[str, dict[str, Any]] = {}
    for key, wanted in flatten(conditions):
        if link := _LINK.fullmatch(key):
            linked.setdefault(link[1], {})[link[2]] = wanted
        else:
            own[key] = wanted
    return own, linked


def _gather(tensors: list[Traits], trait: str) -> list[str]:
    return [value for traits in tensors for value in traits.get(trait, [])]


def _fits(pattern: str, value: str) -> bool:
    if comparison := COMPARISON.fullmatch(pattern):
        given = number(value)
        return given is not None and _OPERATORS[comparison[1]](given, float(comparison[2]))
    return fnmatchcase(value.lower(), pattern.lower())


def number(text: str) -> float | None:
    try:
        return float(text)
    except ValueError:
        return None

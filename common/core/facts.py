"""What can be read from a node of any graph. Known failures put their conditions on it."""

from collections.abc import Iterable

import msgspec

Traits = dict[str, list[str]]  # each holds all its values: a list of tensors has several ranks


class Facts(msgspec.Struct, frozen=True, omit_defaults=True):
    op: str
    name: str = ""
    attrs: Traits = {}
    inputs: dict[str, Traits] = {}  # by the names that TensorFlow's documentation gives them
    outputs: dict[str, Traits] = {}
    data: list[str] = []  # the tensors of the op's main type, unlike its axes or indices
    graph: Traits = {}
    links: dict[str, list[str]] = {}  # the neighbours' names, under `x.from` and `y.into`

    def trait(self, tensor: str, trait: str) -> list[str]:
        """Empty where it is not known, as inside a function."""
        return self.inputs.get(tensor, self.outputs.get(tensor, {})).get(trait, [])

    def shapes(self, *tensors: str) -> set[tuple[int, ...]]:
        """All that these tensors had, in any run."""
        written = (shape for tensor in tensors for shape in self.trait(tensor, "shape"))
        return {() if text == "scalar" else tuple(map(int, text.split("x"))) for text in written}

    @property
    def constants(self) -> list[str]:
        return [name for name in self.inputs if "true" in self.trait(name, "const")]


def joined(several: Iterable[Traits]) -> Traits:
    together: Traits = {}
    for traits in several:
        for name, values in traits.items():
            together[name] = list(dict.fromkeys([*together.get(name, ()), *values]))
    return together

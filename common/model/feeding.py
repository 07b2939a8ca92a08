"""What each engine is fed of one sample, where an IR takes its inputs in a form of its own."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from common.core.port import Port
from common.core.tensors import Arrays, Shape
from common.engines.ir_graph import IrInput
from common.model.preparation import Preparation

_LAYOUTS: dict[Shape, str] = {(0, 3, 1, 2): "channels first", (0, 2, 3, 1): "channels last"}


@dataclass(frozen=True)
class Feed:
    model: Port  # with the sizes that the IR fixes
    dtype: str  # of the data, which is the IR's where that takes integers
    axes: Shape | None = None  # the model's, in the IR's order, if that is another

    @property
    def data(self) -> Port:
        return replace(self.model, dtype=self.dtype)

    @property
    def ir(self) -> Port:
        shape = self.model.shape
        shape = tuple(shape[axis] for axis in self.axes) if shape and self.axes else shape
        return replace(self.data, shape=shape)


@dataclass(frozen=True)
class Feeding:
    feeds: list[Feed]
    preparation: Preparation
    raw: bool  # the IR is given the data as it is, and only TensorFlow what is prepared of it

    @classmethod
    def of(
        cls,
        ports: Sequence[Port],
        theirs: Sequence[IrInput],
        preparation: Preparation,
        raw: bool,
        generated: bool,
    ) -> "Feeding":
        paired = _paired(ports, theirs)
        feeds = [
            _feed(port, paired[port.name], generated)
            if port.name in paired
            else Feed(port, port.dtype)
            for port in ports
        ]
        prepared = preparation.targets([feed.model for feed in feeds])
        integers = any(f.dtype != f.model.dtype for f in feeds if f.model.name in prepared)
        return cls(feeds, preparation, raw or integers)

    @property
    def prepared(self) -> list[str]:
        return self.preparation.targets([feed.model for feed in self.feeds])

    @property
    def data_ports(self) -> list[Port]:
        return [feed.data for feed in self.feeds]

    @property
    def differs(self) -> bool:
        """Whether the IR is fed anything else than TensorFlow is."""
        own_form = any(feed.axes or feed.dtype != feed.model.dtype for feed in self.feeds)
        return own_form or (self.raw and bool(self.prepared))

    def for_tensorflow(self, data: Arrays) -> Arrays:
        inputs, prepared = dict(data), self.prepared
        for feed in self.feeds:
            if (name := feed.model.name) in prepared:
                inputs[name] = self.preparation.apply(data[name], feed.model)
            elif feed.dtype != feed.model.dtype:
                inputs[name] = data[name].astype(feed.model.dtype)
        return inputs

    def for_ir(self, data: Arrays, inputs: Arrays) -> Arrays:
        fed = {}
        for feed in self.feeds:
            as_it_is = self.raw or feed.dtype != feed.model.dtype
            values = (data if as_it_is else inputs)[feed.model.name]
            fed[feed.model.name] = values.transpose(feed.axes) if feed.axes else values
        return fed

    def notes(self) -> list[str]:
        notes = []
        for feed in self.feeds:
            ways = [f"as {feed.dtype}"] * (feed.dtype != feed.model.dtype)
            if ways := ways + ([f"with its {_LAYOUTS[feed.axes]}"] if feed.axes else []):
                notes.append(f"The IR takes {feed.model.name} {', '.join(ways)}, and got it so.")
        if self.prepared:
            who = "TensorFlow alone" if self.raw else "both engines"
            steps = ", then ".join(self.preparation.steps())
            notes.append(f"For {who}, the check {steps} in {', '.join(self.prepared)}.")
        return notes


def _paired(ports: Sequence[Port], theirs: Sequence[IrInput]) -> dict[str, IrInput]:
    """By name, and a last one by being left over."""
    paired = {
        port.name: other
        for port in ports
        for other in theirs
        if other.answers_to(port.name, port.tensor)
    }
    ours = [port.name for port in ports if port.name not in paired]
    left = [other for other in theirs if other not in paired.values()]
    return paired | ({ours[0]: left[0]} if len(ours) == len(left) == 1 else {})


def _feed(port: Port, theirs: IrInput, generated: bool) -> Feed:
    """What does not fit stays as the model has it, and the IR is refused when it is read."""
    dtype = port.dtype
    if theirs.dtype.startswith(("int", "uint")) and dtype.startswith(("int", "uint", "float")):
        fits = dtype.startswith("float") or np.can_cast(theirs.dtype, dtype)
        dtype = theirs.dtype if fits else dtype
    shape = theirs.largest if generated else theirs.shape
    if port.shape is None or shape is None or len(shape) != len(port.shape):
        return Feed(replace(port, shape=shape) if port.shape is None else port, dtype)
    best, most = Feed(port, dtype), -1
    for axes in (None, *(_LAYOUTS if len(shape) == 4 else ())):
        sizes = [shape[axes.index(axis)] for axis in range(4)] if axes else shape
        pairs = list(zip(port.shape, sizes, strict=True))
        known = [ours == other for ours, other in pairs if min(ours, other) >= 0]
        if all(known) and len(known) > most:
            best, most = Feed(replace(port, shape=tuple(map(max, pairs))), dtype, axes), len(known)
    return best

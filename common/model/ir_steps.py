"""The preprocessing that an IR has built in: what it does to an input, and a fresh one does not.

This only names the steps. What the model is to be given, the user states.
"""

import contextlib
from dataclasses import dataclass, replace

import numpy as np

from common.core.port import Port
from common.core.tensors import Array
from common.engines.ir import Ir
from common.engines.ir_graph import IrGraph
from common.model.preparation import Preparation, channel_axis
from common.model.protocol import Model

ALIKE = 2.0**-8  # of their size; two values so near may differ by f16's rounding alone
MAX_STEPS = 32


@dataclass(frozen=True, eq=False)
class Front:
    """An IR's first layers make `factor * x + offset` of each channel of its input."""

    factor: Array
    offset: Array
    axis: int  # where the channels then lie
    swapped: bool = False  # those channels are the input's in reverse
    filters: Array | None = None  # of the convolution that follows, a row for each channel

    def reversed(self) -> "Front":
        filters = None if self.filters is None else self.filters[::-1]
        return Front(self.factor[::-1], self.offset[::-1], self.axis, not self.swapped, filters)


def built_in(theirs: Ir, fresh: Ir, model: Model) -> dict[str, Preparation]:
    """By the name of each input that has any."""
    graphs, found = (theirs.graph, fresh.graph), {}
    digits = 4 if any(constant.compressed for constant in theirs.constants) else 7
    for port, own in zip(model.fed, model.ir_inputs or model.fed, strict=True):
        # The input may have no channels, or the layers be other than those of an image.
        with contextlib.suppress(ValueError, LookupError, OSError), np.errstate(all="ignore"):
            channels = (port.shape or ())[channel_axis(port.shape or ())]
            other, ours = _front(graphs[0], own, channels), _front(graphs[1], port, channels)
            found[port.name] = _between(_unfolded(other, ours), ours, digits)
    return {name: steps for name, steps in found.items() if steps.does_anything}


def _between(other: Front, ours: Front, digits: int) -> Preparation:
    scale, shift = ours.factor / other.factor, ours.offset - other.offset
    shift[np.abs(shift) <= ALIKE * np.abs(ours.offset)] = 0
    scale[np.abs(scale - 1) <= ALIKE] = 1
    mean = shift / other.factor
    if not (np.isfinite([mean, scale]).all() and scale.all()):
        return Preparation()
    return Preparation(other.swapped != ours.swapped, _shown(mean, digits), _shown(scale, digits))


def are_alike(found: Preparation, stated: Preparation) -> bool:
    pairs = [(found.mean, stated.mean), (found.scale, stated.scale)]
    return found.swap == stated.swap and all(np.allclose(a, b, ALIKE, 0) for a, b in pairs)


def _shown(values: Array, digits: int) -> tuple[float, ...]:
    rounded = [float(f"{value:.{digits}g}") for value in values]
    return tuple(rounded[:1] if len(set(rounded)) == 1 else rounded)


def _unfolded(other: Front, ours: Front) -> Front:
    """OpenVINO folds a swap, and some releases a scale, into the first convolution's filters."""
    for front in (other, other.reversed()) if ours.filters is not None else ():
        mine, changed = ours.filters, front.filters
        if mine is not None and changed is not None and mine.shape == changed.shape:
            ratio = (changed * mine).sum(1) / (mine * mine).sum(1)
            if np.abs(changed - ratio[:, None] * mine).max() <= ALIKE * np.abs(changed).max():
                return replace(front, factor=front.factor * ratio, offset=front.offset * ratio)
    return other


def _front(graph: IrGraph, port: Port, channels: int) -> Front:
    (start,) = [x for x in graph.inputs if x.answers_to(port.name, port.tensor)] or graph.inputs
    layer, rank = graph.layers[start.layer], len(port.shape or ())
    front = Front(np.ones(channels), np.zeros(channels), rank + channel_axis(port.shape or ()))
    for _ in range(MAX_STEPS):
        if (reader := graph.reader(layer)) is None:
            break
        kind, sources = reader.get("type", ""), graph.sources(reader)
        if kind not in ("Convert", "Pad", "Interpolate", "FakeQuantize"):
            others = (graph.values(source) for source in sources if source is not layer)
            constants = [values for values in others if values is not None]
            first = sources[0] is layer or kind in ("Add", "Multiply")
            if not (first and 0 < len(constants) == len(sources) - 1):
                break
            if kind == "Convolution" and front.axis == 1:
                filters = np.moveaxis(constants[0], 1, 0).reshape(channels, -1)
                return replace(front, filters=filters.astype(np.float64))
            if (after := _after(front, kind, constants, rank)) is None:
                break
            front = after
        layer = reader
    return front


def _after(front: Front, kind: str, constants: list[Array], rank: int) -> Front | None:
    if kind == "Transpose":
        return replace(front, axis=constants[0].tolist().index(front.axis))
    if kind == "Gather":
        swaps = constants[0].tolist() == [2, 1, 0] and constants[1].item() % rank == front.axis
        return front.reversed() if swaps else None
    value = constants[0].astype(np.float64)
    if value.size != ((1,) * (rank - value.ndim) + value.shape)[front.axis]:
        return None
    value = value.ravel()
    if kind in ("Add", "Subtract"):
        return replace(front, offset=front.offset + (value if kind == "Add" else -value))
    if kind in ("Multiply", "Divide"):
        value = value if kind == "Multiply" else 1 / value
        return replace(front, factor=front.factor * value, offset=front.offset * value)
    return None

"""A TFLite file that can be cut: each tensor has a name of its own, and its state is passed in."""

import functools
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from common.core.reference import TFLITE_GRAPH
from common.core.tensors import Array, Arrays
from common.graph.outline import STATE, Node, Outline
from common.known.builtins import twin_of
from common.model.protocol import Scaling
from common.model.tflite.jitter import Jitter
from common.model.tflite.stepping import Stepper, Values
from common.tflite import file as stored
from common.tflite import parts
from common.tflite.file import TfliteFile
from common.tflite.parts import Dataflow

COPY = "#copy"  # and a number end the name of a tensor in an unrolled loop or branch

_PORTS = "ports.json"


@dataclass(frozen=True, eq=False)
class FlatFile:
    file: TfliteFile
    inputs: dict[str, int]  # tensors, by the user's names
    outputs: dict[str, int]

    @functools.cached_property
    def stepper(self) -> Stepper:
        return Stepper(self.file)

    @property
    def wiring(self) -> Dataflow:
        return self.stepper.wiring

    @functools.cached_property
    def places(self) -> dict[str, int]:
        return {self.name(place): place for place in range(len(self.file.main.tensors))}

    @functools.cached_property
    def nodes(self) -> dict[str, int]:
        """The operators that compute, each under the name of its first result."""
        operators = self.wiring.operators
        return {self.name(operators[n].outputs[0]): n for n in self.wiring.computing}

    def name(self, place: int) -> str:
        return parts.name_of(self.file, place)

    def tensor(self, place: int) -> Any:
        return self.file.main.tensors[place]

    def values(
        self,
        inputs: Arrays,
        jitter: Jitter | None = None,
        replaced: Mapping[int, Array] | None = None,
    ) -> Values:
        fed = {place: inputs[name] for name, place in self.inputs.items()}
        return self.stepper.run(fed, jitter, replaced)

    def results(self, values: Values) -> Arrays:
        return {name: self.stepper.value(place, values) for name, place in self.outputs.items()}

    def real_results(self, values: Values) -> Arrays:
        """With the numbers that a quantised output stands for. State stays as it is."""
        return {
            name: x if name.startswith(STATE) else as_real(x, self.tensor(self.outputs[name]))
            for name, x in self.results(values).items()
        }

    def describe(self, name: str, ids: Collection[int] = ()) -> Node:
        wiring = self.wiring
        op, taken = wiring.operators[self.nodes[name]], wiring.operands([self.nodes[name]])
        makers = (wiring.operators[wiring.makers[x]] for x in taken if x in wiring.makers)
        return Node(
            name=name,
            label=label_of(name),
            op=op.builtin,
            sources=tuple(dict.fromkeys(self.name(maker.outputs[0]) for maker in makers)),
            random=parts.is_random(op),
            data=next((stored.dtype_of(self.tensor(place)) for place in taken), None),
            ids=any(place in ids for place in taken),
            twin=twin_of(op.builtin),
        )


def label_of(name: str) -> str:
    return re.sub(rf"({COPY}\d+)+$", "", name)


def step_of(tensor: Any) -> Scaling | None:
    """If it is quantised, with one scale for all of it."""
    scales = stored.scales_of(tensor)
    if not stored.is_quantised(tensor) or scales.size != 1 or not scales[0]:
        return None
    return Scaling(stored.dtype_of(tensor)[1:], float(scales[0]), stored.zero_points_of(tensor)[0])


def as_real(values: Array, tensor: Any) -> Array:
    return step.real(values) if (step := step_of(tensor)) else values


def keep(flat: FlatFile, folder: Path, ids: Collection[int] = ()) -> Outline:
    folder.mkdir(parents=True)
    (folder / TFLITE_GRAPH).write_bytes(flat.file.packed())
    (folder / _PORTS).write_bytes(msgspec.json.encode([flat.inputs, flat.outputs]))
    return Outline(str(folder), [flat.describe(name, ids) for name in flat.nodes])


@functools.lru_cache(maxsize=2)
def kept(folder: str) -> FlatFile:
    file = TfliteFile.read(Path(folder, TFLITE_GRAPH).read_bytes())
    return FlatFile(file, *msgspec.json.decode(Path(folder, _PORTS).read_bytes()))

"""Copies some operators of a TFLite file into a file of their own."""

import copy
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from ai_edge_litert import schema_py_generated as schema

from common.tflite.file import ABSENT, Operator, TfliteFile, listed, text_of
from common.tflite.writer import SCHEMA_VERSION

_RANDOM = ("RANDOM_UNIFORM", "RANDOM_STANDARD_NORMAL", "MULTINOMIAL")


def bodies_of(op: Operator) -> list[int]:
    """The subgraphs that it runs."""
    return [getattr(options, field) for options, field in _subgraph_fields(op.stored)]


def present(places: Iterable[int]) -> list[int]:
    return [place for place in places if place != ABSENT]


def is_random(op: Operator) -> bool:
    return op.builtin in _RANDOM


def name_of(file: TfliteFile, place: int, subgraph: int = 0) -> str:
    return text_of(file.model.subgraphs[subgraph].tensors[place].name)


def holds_data(file: TfliteFile, tensor: Any) -> bool:
    data = file.model.buffers[tensor.buffer].data if tensor.buffer else None
    return data is not None and len(data) > 0


class Dataflow:
    """Of one subgraph: which operator makes each tensor, and which tensors no input reaches."""

    def __init__(self, file: TfliteFile, subgraph: int = 0) -> None:
        self.file, self.subgraph, self.graph = file, subgraph, file.model.subgraphs[subgraph]
        self.operators = file.operators(subgraph)
        self.makers = {place: n for n, op in enumerate(self.operators) for place in op.outputs}
        self.varying = set(listed(self.graph.inputs))
        self.varying |= {
            n for n, tensor in enumerate(self.graph.tensors or ()) if tensor.isVariable
        }
        self.computing: list[int] = []  # the operators that do more than prepare a constant
        for number, op in enumerate(self.operators):
            acts = is_random(op) or not (op.inputs and op.outputs)
            if acts or not self.varying.isdisjoint(op.inputs):
                self.computing.append(number)
                self.varying.update(op.outputs)

    def part(
        self, members: Iterable[int], inputs: Sequence[int], outputs: Sequence[int]
    ) -> TfliteFile:
        """Those operators, with the ones that prepare their constants."""
        chosen = set(members)
        pending = [*outputs, *(place for n in chosen for place in self.operators[n].inputs)]
        while pending:
            place = pending.pop()
            maker = None if place in self.varying else self.makers.get(place)
            if maker is not None and maker not in chosen:
                chosen.add(maker)
                pending += self.operators[maker].inputs
        copier = _Copier(self.file)
        operators = [self.operators[number].stored for number in sorted(chosen)]
        copier.add(self.graph, operators, inputs, outputs)
        return TfliteFile(copier.model)

    def whole(self) -> TfliteFile:
        """A file whose main subgraph this is. It can be changed, and this one stays as it is."""
        ends = listed(self.graph.inputs), listed(self.graph.outputs)
        return self.part(range(len(self.operators)), *ends)

    def operands(self, members: Sequence[int]) -> list[int]:
        """What those operators must be fed."""
        made = {place for number in members for place in self.operators[number].outputs}
        read = (place for number in members for place in self.operators[number].inputs)
        return [
            place for place in dict.fromkeys(read) if place in self.varying and place not in made
        ]


class _Copier:
    def __init__(self, source: TfliteFile) -> None:
        self._source = source.model
        self.model = schema.ModelT(SCHEMA_VERSION, [], [], buffers=[schema.BufferT()])
        self._buffers, self._codes, self._bodies = {0: 0}, dict[int, int](), dict[int, int]()

    def add(
        self, graph: Any, operators: Sequence[Any], inputs: Sequence[int], outputs: Sequence[int]
    ) -> int:
        number, places = len(self.model.subgraphs), {ABSENT: ABSENT}
        self.model.subgraphs.append(
            new := schema.SubGraphT(tensors=[], operators=[], name=graph.name)
        )

        def moved(old: Any) -> list[int]:
            for place in (place for place in listed(old) if place not in places):
                places[place] = len(new.tensors)
                new.tensors.append(tensor := copy.copy(graph.tensors[place]))
                tensor.buffer = _index(
                    tensor.buffer, self._buffers, self._source.buffers, self.model.buffers
                )
            return [places[place] for place in listed(old)]

        new.inputs = moved(inputs)
        for op in map(copy.copy, operators):
            op.inputs, op.outputs = moved(op.inputs), moved(op.outputs)
            op.intermediates = moved(op.intermediates) or None
            codes = self._source.operatorCodes, self.model.operatorCodes
            op.opcodeIndex = _index(op.opcodeIndex, self._codes, *codes)
            op.builtinOptions = copy.copy(op.builtinOptions)
            op.builtinOptions2 = copy.copy(op.builtinOptions2)
            for options, field in _subgraph_fields(op):
                setattr(options, field, self._body(getattr(options, field)))
            new.operators.append(op)
        new.outputs = moved(outputs)
        return number

    def _body(self, old: int) -> int:
        if old not in self._bodies:
            graph = self._source.subgraphs[old]
            self._bodies[old] = self.add(graph, graph.operators or (), graph.inputs, graph.outputs)
        return self._bodies[old]


def _index(old: int, known: dict[int, int], source: list[Any], target: list[Any]) -> int:
    """Of that item in the target, to which it is added the first time."""
    if old not in known:
        known[old] = len(target)
        target.append(source[old])
    return known[old]


def _subgraph_fields(op: Any) -> Iterator[tuple[Any, str]]:
    for options in filter(None, (op.builtinOptions, op.builtinOptions2)):
        yield from ((options, field) for field in vars(options) if field.endswith("SubgraphIndex"))

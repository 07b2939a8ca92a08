"""Reads the facts that known failures match on from a TFLite file and its values."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
import numpy as np

from common.core.facts import Facts, Traits, joined
from common.core.tensors import Array
from common.core.terms import spell
from common.core.traits import traits_of
from common.known import builtins
from common.tflite import file as stored
from common.tflite.file import ABSENT, Operator, TfliteFile

Values = Mapping[int, Array]  # of one run, by each tensor's place in the main subgraph


def file_facts(file: TfliteFile, runs: Sequence[Values], **about: object) -> list[Facts]:
    """The facts of each operator, which is named after its first output.

    They are in TensorFlow's words, so that one entry can cover a cause that the frontends share.
    """
    whole = {
        "ops": sorted({builtins.twin_of(op.builtin) for op in file.all_operators()}),
        "placeholders": [str(len(stored.listed(file.main.inputs)))],
        "runs": [str(len(runs))],
        "returns": _unusual_results(file.main),
        **{name: [spell(x)] for name, x in (dict(stripped=False, extension=False) | about).items()},
    }
    reader = _FileReader(file, runs)
    found = [reader.facts(op) for op in file.operators()]
    for number, subgraph in enumerate(file.model.subgraphs[1:], 1):
        found += [_inner_facts(op, subgraph) for op in file.operators(number) if op.outputs]
    return [msgspec.structs.replace(facts, graph=whole) for facts in found]


class _FileReader:
    def __init__(self, file: TfliteFile, runs: Sequence[Values]) -> None:
        self._file, self._runs, self._tensors = file, runs, file.main.tensors
        self._fed = set(stored.listed(file.main.inputs))
        self._makers: dict[int, Operator] = {}
        self._readers: dict[int, list[str]] = defaultdict(list)
        for op in file.operators():
            self._makers |= dict.fromkeys(op.outputs, op)
            for place in op.inputs:
                self._readers[place].append(_name(op, file.main))
            if not op.inputs or self._fed.intersection(op.inputs):
                self._fed.update(op.outputs)

    def facts(self, op: Operator) -> Facts:
        taken, made = builtins.arguments(op.builtin, op.inputs, op.outputs)
        taken = {name: places for name, places in taken.items() if places != [ABSENT]}
        inputs, outputs = ({n: self._traits(own) for n, own in x.items()} for x in (taken, made))
        if op.builtin in builtins.FILTER_AXES:
            inputs["filter"] = self._traits(taken["filter"], builtins.FILTER_AXES[op.builtin])
        if op.builtin in builtins.AXIS_IS_AN_OPTION:
            inputs["axis"] = _as_constant(op.options.get("axis", 0))
        links = {f"{name}.from": list(map(self._source, own)) for name, own in taken.items()}
        for name, own in made.items():
            links[f"{name}.into"] = [reader for place in own for reader in self._readers[place]]
        attrs = _attrs(op)
        for option, attr in builtins.SUBGRAPHS.items():
            if option in op.options:
                attrs[attr] = self._words_for(op.options[option])
        twin, name = builtins.twin_of(op.builtin), _name(op, self._file.main)
        data = builtins.data_among(op.builtin, list(inputs)) or list(outputs)[:1]
        return Facts(twin, name, attrs, inputs, outputs, data, links=links)

    def _words_for(self, subgraph: int) -> list[str]:
        """The ops of a body or a branch, and what is unusual in its results."""
        ops = {builtins.twin_of(op.builtin) for op in self._file.operators(subgraph)}
        return [*sorted(ops), *_unusual_results(self._file.model.subgraphs[subgraph])]

    def _source(self, place: int) -> str:
        maker = self._makers.get(place)
        return _name(maker, self._file.main) if maker else stored.text_of(self._tensors[place].name)

    def _traits(self, places: Sequence[int], axes: Sequence[int] = ()) -> Traits:
        """`axes` is the order in which TensorFlow has them, if that is another."""
        values = [run[place] for place in places for run in self._runs if place in run]
        values = [x.transpose(axes) if x.ndim == len(axes) else x for x in values]
        declared = list(map(self._declared, places))
        traits = joined([*declared, *map(traits_of, values)])
        if len(places) > 1:
            traits["port"].append(",".join(each["port"][0] for each in declared))
        return traits

    def _declared(self, place: int) -> Traits:
        tensor, maker = self._tensors[place], self._makers.get(place)
        shape = stored.declared_shape(tensor)
        ranks = [run[place].ndim for run in self._runs if place in run]
        is_output = place in stored.listed(self._file.main.outputs)
        return {
            "dtype": [stored.dtype_of(tensor)],
            "const": [spell(place not in self._fed)],
            "dynamic": [spell(-1 in shape)],
            "open": [str(axis) for axis, size in enumerate(shape) if size < 0],
            "unranked": [spell(not shape and any(ranks))],  # stored as a scalar, and yet is none
            "used": [spell(is_output or bool(self._readers[place]))],
            "port": [str(maker.outputs.index(place) if maker else 0)],
            "rank": [] if ranks else [str(len(shape))],
            "scales": [str(stored.scales_of(tensor).size)],
            "zero_point": sorted(set(map(str, stored.zero_points_of(tensor)))),
        }


def _as_constant(number: int) -> Traits:
    return {"dtype": ["int32"], "const": ["true"], **traits_of(np.array(number, np.int32))}


def _unusual_results(subgraph: Any) -> list[str]:
    inputs, outputs = stored.listed(subgraph.inputs), stored.listed(subgraph.outputs)
    made = {place for op in subgraph.operators or () for place in stored.listed(op.outputs)}
    words = {
        "moves_input": any(x in inputs and inputs.index(x) != at for at, x in enumerate(outputs)),
        "input_result": not set(outputs).isdisjoint(inputs),
        "constant_result": not set(outputs) <= {*inputs, *made},
        "repeated_result": len(set(outputs)) < len(outputs),
    }
    return [word for word, holds in words.items() if holds]


def _name(op: Operator, subgraph: Any) -> str:
    return stored.text_of(subgraph.tensors[op.outputs[0]].name) if op.outputs else op.builtin


def _inner_facts(op: Operator, subgraph: Any) -> Facts:
    """Inside a loop or a branch only the op, its options and its type are known."""
    main = {"dtype": [stored.dtype_of(subgraph.tensors[op.outputs[0]])]}
    twin = builtins.twin_of(op.builtin)
    return Facts(twin, _name(op, subgraph), _attrs(op), outputs={"output": main}, data=["output"])


def _attrs(op: Operator) -> Traits:
    """A list has each of its elements as a value, and also all of them, as in `1,2`."""
    attrs = {"builtin": [op.builtin]}
    as_twin = builtins.twin_attrs(op.builtin, op.options, len(op.inputs))
    for name, value in (op.options | as_twin).items():
        words = list(map(spell, value if isinstance(value, list) else [value]))
        attrs[name] = list(dict.fromkeys([*words, ",".join(words) or "none"]))
    return attrs

"""A flat graph: no variables and no calls, so that any of its tensors can be fed or fetched."""

import functools
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import tensorflow as tf

from common.core.tensors import Arrays, as_tensor, load_arrays, save_arrays
from common.graph import tf_nodes, tf_regions
from common.graph.outline import Node, Outline
from common.graph.tf_nodes import owner

_Names = tuple[dict[str, str], dict[str, str], dict[str, str]]


@dataclass(frozen=True, eq=False)
class Flat:
    graph: Any  # a GraphDef, with each node after its sources
    weights: Arrays  # fed to placeholders, since every step of TensorFlow copies a constant
    inputs: dict[str, str]  # tensors, by the user's names
    outputs: dict[str, str]
    labels: dict[str, str]  # the user's names for the nodes that had to be renamed

    @functools.cached_property
    def nodes(self) -> dict[str, Any]:
        return {node.name: node for node in self.graph.node}

    @functools.cached_property
    def functions(self) -> tf_nodes.Functions:
        return tf_nodes.functions_of(self.graph)

    @functools.cached_property
    def dtypes(self) -> dict[str, int]:
        results = (tf_nodes.results(node, self.functions) for node in self.graph.node)
        return {tensor: dtype for each in results for tensor, dtype in each.items()}

    @functools.cached_property
    def fixed(self) -> set[str]:
        return tf_regions.fixed(self.graph.node, self.weights)

    @functools.cached_property
    def uncuttable(self) -> set[str]:
        return tf_regions.uncuttable(self.graph.node, self.dtypes) - set(self.outputs.values())

    @functools.cached_property
    def session(self) -> Any:
        return tf_nodes.start(self.graph)

    def feeds(self, inputs: Arrays) -> Arrays:
        return self.weights | {tensor: inputs[name] for name, tensor in self.inputs.items()}

    def run(self, inputs: Arrays) -> Arrays:
        return fetch(self.session, self.outputs, self.feeds(inputs))

    def values(self, tensors: Iterable[str], inputs: Arrays) -> Arrays:
        return fetch(self.session, {tensor: tensor for tensor in tensors}, self.feeds(inputs))

    def describe(self, node: Any) -> Node:
        sources = tuple(dict.fromkeys(map(owner, node.input)))
        data = [t for t in tf_nodes.operands(node) if owner(t) not in self.fixed]
        return Node(
            node.name,
            self.labels.get(node.name, node.name),
            node.op,
            sources,
            tf_regions.draws_random_numbers(node),
            tf.as_dtype(self.dtypes[data[0]]).name if data else None,
        )

    def save(self, folder: Path) -> Outline:
        folder.mkdir(parents=True)
        (folder / "graph.pb").write_bytes(self.graph.SerializeToString())
        save_arrays(folder / "weights.npz", self.weights)
        names = msgspec.json.encode((self.inputs, self.outputs, self.labels))
        (folder / "names.json").write_bytes(names)
        used = {*self.outputs.values(), *(t for node in self.graph.node for t in node.input)}
        ends = {owner(tensor) for tensor in (used & self.dtypes.keys()) - self.uncuttable}
        computed = [node for node in self.graph.node if node.op not in ("Const", "Placeholder")]
        return Outline(str(folder), [self.describe(n) for n in computed if n.name in ends])

    @classmethod
    def load(cls, folder: Path) -> "Flat":
        graph = tf.compat.v1.GraphDef.FromString((folder / "graph.pb").read_bytes())
        names = msgspec.json.decode((folder / "names.json").read_bytes(), type=_Names)
        return cls(graph, load_arrays(folder / "weights.npz"), *names)


def fetch(session: Any, tensors: Mapping[str, str], feeds: Arrays) -> Arrays:
    fed = {name: x.astype(object) if x.dtype.kind == "S" else x for name, x in feeds.items()}
    values = session.run(dict(tensors), fed) if tensors else {}
    return {name: as_tensor(np.asarray(value)) for name, value in values.items()}


_open: dict[str, Flat] = {}  # the graph last used, by its folder. A new worker reads it again.


def keep(flat: Flat, folder: Path) -> Outline:
    _open.clear()
    _open[str(folder)] = flat
    return flat.save(folder)


def kept(folder: str) -> Flat:
    if folder not in _open:
        _open.clear()
        _open[folder] = Flat.load(Path(folder))
    return _open[folder]

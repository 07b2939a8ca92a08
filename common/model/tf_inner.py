"""In a worker: the inner tensors of a saved flat graph."""

from pathlib import Path

import tensorflow as tf

from common.core.program import Program
from common.core.tensors import load_arrays, save_arrays
from common.graph import tf_nodes, tf_part, tf_regions
from common.graph.tf_flat import Flat, fetch, kept
from common.graph.tf_nodes import owner
from common.model import tf_load
from common.model.measuring import Digest, DigestTensors, Expose, Operation
from common.model.protocol import EXPECTED

MOST_BYTES = 512 << 20  # of inner tensors to hold at once
FIRST_BATCH = 32  # tensors, before any size is known

_PLUMBING = ("Identity", "IdentityN", "NoOp", "StopGradient", "Assert")


def operations(graph: str) -> list[Operation]:
    flat = kept(graph)
    inputs = {owner(tensor): name for name, tensor in flat.inputs.items()}
    found: list[Operation] = []
    places: dict[str, list[int]] = {}  # for each node, the operations that it hands on
    random: set[str] = set()
    for node in flat.graph.node:
        names = [owner(tensor) for tensor in tf_nodes.operands(node)]
        body = tf_nodes.with_bodies([node], flat.functions)
        if not random.isdisjoint(names) or any(map(tf_regions.draws_random_numbers, body)):
            random.add(node.name)
        sources = sorted({place for name in names for place in places.get(name, ())})
        if node.name in flat.fixed or not (sources or node.name in inputs):
            continue
        if node.op in _PLUMBING:
            places[node.name] = sources
            continue
        places[node.name] = [len(found)]
        label = inputs.get(node.name) or flat.labels.get(node.name, node.name)
        tensor = None if node.name in random else _first_of_floats(flat, node.name)
        found.append(Operation(label, "input" if node.name in inputs else node.op, sources, tensor))
    return found


def _first_of_floats(flat: Flat, name: str) -> str | None:
    results = tf_nodes.results(flat.nodes[name], flat.functions)
    floats = (tensor for tensor, dtype in results.items() if tf.as_dtype(dtype).is_floating)
    return next((tensor for tensor in floats if tensor not in flat.uncuttable), None)


def digests(request: DigestTensors) -> dict[str, Digest]:
    flat, inputs = kept(request.graph), load_arrays(Path(request.inputs))
    found: dict[str, Digest] = {}
    count, largest = FIRST_BATCH, 1
    while batch := request.tensors[len(found) : len(found) + count]:
        for tensor, values in flat.values(batch, inputs).items():
            found[tensor], largest = Digest.of(values), max(largest, values.nbytes)
        count = max(1, MOST_BYTES // largest)
    return found


def expose(request: Expose) -> Program:
    flat, folder = kept(request.graph), Path(request.folder)
    feeds = flat.feeds(load_arrays(Path(request.inputs)))
    save_arrays(folder / EXPECTED, fetch(flat.session, request.tensors, feeds))
    part = tf_part.between(flat, {}, request.tensors, {})
    saved = tf_load.frozen_part(part, folder / "exposed.pb")
    return Program(
        name="exposed", path=str(saved.convertible), inputs=saved.inputs, outputs=saved.outputs
    )

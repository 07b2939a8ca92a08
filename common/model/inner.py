"""The ops inside a model, and the first whose values f16 cannot hold."""

import itertools
from collections.abc import Mapping, Sequence
from pathlib import Path

from common.engines.worker import StageFailedError
from common.model.checking import Checking
from common.model.conversion import F16_MAX
from common.model.measuring import Digest, DigestTensors, ListOperations, Operation
from common.model.protocol import INPUTS
from common.model.result import Overflow


def inputs_file(checking: Checking, call: int) -> str:
    return str(Path(checking.model.samples[call], INPUTS))


def operations(checking: Checking) -> list[Operation]:
    outline = checking.model.outline
    return checking.engines.ask(ListOperations(outline.folder)) if outline else []


def digests(checking: Checking, graph: Sequence[Operation], call: int) -> dict[int, Digest]:
    """By the operations' places. There are none if TensorFlow runs out of memory for them."""
    tensors = {place: each.tensor for place, each in enumerate(graph) if each.tensor}
    if not (outline := checking.model.outline):
        return {}
    job = DigestTensors(outline.folder, inputs_file(checking, call), list(tensors.values()))
    try:
        found = checking.engines.ask(job)
    except StageFailedError:
        return {}
    return {place: found[tensor] for place, tensor in tensors.items()}


def first_overflow(graph: Sequence[Operation], found: Mapping[int, Digest]) -> Overflow | None:
    sizes = {place: each.largest for place, each in found.items()}
    beyond = [place for place, largest in sizes.items() if largest > F16_MAX]
    if not beyond:
        return None
    first = graph[beyond[0]]
    return Overflow(first.label, first.op, sizes[beyond[0]], len(beyond) - 1)


def narrow_places(graph: Sequence[Operation], among: Sequence[int], most: int) -> list[int]:
    """Places evenly apart, each after which the fewest results are still to be read.

    These lie on the model's trunk and between its layers. The last place is always one.
    """
    if len(among) <= most:
        return list(among)
    last_reader = {source: place for place, each in enumerate(graph) for source in each.sources}
    changes = [0] * len(graph)
    for source, reader in last_reader.items():
        changes[source] += 1
        changes[reader] -= 1
    waiting = list(itertools.accumulate(changes))
    scopes = [each.label.rpartition("/")[0] for each in graph]

    def width(place: int) -> tuple[int, bool, int]:
        return waiting[place], scopes[place] == scopes[place + 1], -place

    edges = [n * len(among) // most for n in range(most)]
    return [*(min(among[a:b], key=width) for a, b in itertools.pairwise(edges)), among[-1]]

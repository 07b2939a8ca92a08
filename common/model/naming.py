"""TensorFlow's names for an IR's layers.

Moving a model to channels first renames nearly every layer, to the likes of Transpose_5791, and
leaves no record. So such a layer is known by its values, which a tensor of TensorFlow's has too.
"""

import math
import re
from collections.abc import Mapping, Sequence

from common.engines.ir import Ir
from common.engines.worker import StageFailedError
from common.model import forms, inner
from common.model.checking import Checking
from common.model.measuring import Digest, Follow, IrCall, Operation, Trail

NEAR = 0.02  # between the digests of one tensor on the two engines, which f16 weights may move

_WEIGHTED = re.compile(r".*Conv(olution|[23]).*|.*MatMul.*|Einsum")  # on either engine


def by_tensorflow(checking: Checking, ir: Ir, layers: Sequence[str]) -> dict[str, str]:
    """A layer that no tensor fits keeps its name."""
    graph, names = inner.operations(checking), {layer: layer for layer in layers}
    renamed = sorted(names.keys() - {each.label for each in graph})
    if not (graph and renamed):
        return names
    engines, cell = checking.engines, forms.float32(checking.request.cell).cell
    call = IrCall(checking.program_for(ir), str(ir.xml), cell, str(checking.inputs_for(ir, 0)))
    worker = engines.pipeline.openvino.worker(cell, checking.model.strings)
    try:
        trails = worker.do(Follow(call, renamed), "infer", engines.timeout)
    except StageFailedError:
        return names
    digests = inner.digests(checking, graph, 0)
    for layer, trail in trails.items():
        if (place := _origin(trail, graph, digests)) is not None:
            names[layer] = graph[place].label
    return names


def _origin(trail: Trail, graph: Sequence[Operation], digests: Mapping[int, Digest]) -> int | None:
    for digest in trail.digests:
        distances = {place: _distance(digest, other) for place, other in digests.items()}
        # Of equals, the first made the values and the rest only reshape them.
        place = min(distances, key=distances.__getitem__, default=None)
        if place is not None and distances[place] <= NEAR:
            return _with_the_weights(graph, place) if _WEIGHTED.fullmatch(trail.kind) else place
    return None


def _distance(one: Digest, other: Digest) -> float:
    if one.size != other.size or one.low == one.high or not one.mean_magnitude:
        return math.inf  # a tensor of one value, such as 0, could be any
    ends = max(abs(one.low - other.low), abs(one.high - other.high))
    means = max(abs(one.mean - other.mean), abs(one.mean_magnitude - other.mean_magnitude))
    return max(ends / one.largest, means / one.mean_magnitude)


def _with_the_weights(graph: Sequence[Operation], place: int) -> int:
    """Back over the bias and the batch norm that the converter folded into a layer."""
    at = place
    while not _WEIGHTED.fullmatch(graph[at].op):
        if len(graph[at].sources) != 1:
            return place
        at = graph[at].sources[0]
    return at

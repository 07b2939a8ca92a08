"""TensorFlow's names for an IR's layers.

Moving a model to channels first renames nearly every layer, to the likes of Transpose_5791, and
leaves no record. So such a layer is known by its values, which a tensor of TensorFlow's has too.
"""

import math
import re
from collections.abc import Mapping, Sequence

import numpy as np

from common.engines.ir import Ir
from common.engines.worker import StageFailedError
from common.model import inner
from common.model.checking import Checking
from common.model.measuring import Digest, Follow, IrCall, Operation, Trail
from common.model.quantised.protocol import MeasuredLayer

NEAR = 0.02  # between the digests of one tensor on the two engines, which f16 weights may move

_WEIGHTED = re.compile(
    r".*Conv(olution|[23]).*|.*MatMul.*|Einsum|.*CONV.*|FULLY_CONNECTED"
)  # on either engine


def by_tensorflow(checking: Checking, ir: Ir, layers: Sequence[str]) -> dict[str, str]:
    """A layer that no tensor fits keeps its name."""
    graph, names = inner.operations(checking), {layer: layer for layer in layers}
    renamed = sorted(names.keys() - {each.label for each in graph})
    if not (graph and renamed):
        return names
    engines, cell = checking.engines, checking.float32.cell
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


def of_quantised(checking: Checking, layers: Sequence[MeasuredLayer]) -> list[tuple[str, str]]:
    """The name and the op of each. A TFLite file's tensor is known by its range too."""
    graph = inner.operations(checking)
    digests, named = inner.digests(checking, graph, 0), []
    for layer in layers:
        alike = [place for place in digests if _has_range(graph[place], layer)]
        place = min(alike, key=lambda at: _distance(layer.digest, digests[at]), default=None)
        if place is None:
            place = _origin(Trail(layer.kind, [layer.digest]), graph, digests)
        named.append(
            (layer.name, layer.kind) if place is None else (graph[place].label, graph[place].op)
        )
    return named


def _has_range(operation: Operation, layer: MeasuredLayer) -> bool:
    ends, span = operation.calibrated, layer.span
    return bool(ends and span and np.allclose(ends, span.calibrated, 0, 1e-5 * (ends[1] - ends[0])))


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

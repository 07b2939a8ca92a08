"""In a worker: what a flat graph does with its inputs, which tells what data to make for it."""

import re
from collections import defaultdict
from typing import Any

import tensorflow as tf

from common.graph.tf_flat import Flat
from common.model.generate import Uses
from common.model.tf_ranges import ranges_of

_KEEPS_VALUES = re.compile(
    r"Identity|Cast|Reshape|Squeeze|ExpandDims|Transpose|.*Slice|Select(V2)?|ConcatV2|Pack|Unpack"
    r"|Split.*|Tile|Pad.*|Reverse(V2)?|EnsureShape|StopGradient|BroadcastTo|Unique.*|Abs|Maximum"
)


def uses_of(flat: Flat | None) -> Uses:
    if flat is None:
        return Uses({}, [], {})
    consumers = defaultdict(list)
    for operation in flat.session.graph.get_operations():
        for index, tensor in enumerate(operation.inputs):
            consumers[tensor.name].append((operation, index))
    limits = {}
    for name, tensor in flat.inputs.items():
        found, seen, pending = [], {tensor}, [tensor]
        while pending:
            for operation, index in consumers[pending.pop()]:
                if limit := _limit(operation, index):
                    found.append(limit)
                elif _KEEPS_VALUES.fullmatch(operation.type):
                    pending += {output.name for output in operation.outputs} - seen
                    seen.update(pending)
        if found:
            limits[name] = min(found)
    fillers = (node for node in flat.graph.node if node.op == "LookupTableImportV2")
    keys = (flat.nodes[node.input[1].partition(":")[0]].attr["value"].tensor for node in fillers)
    return Uses(
        limits, [word for tensor in keys for word in tensor.string_val[:50]], ranges_of(flat)
    )


def _limit(operation: Any, index: int) -> int | None:
    """How many values this operand can take, if it is an index."""

    def known(position: int) -> int | None:
        value = tf.get_static_value(operation.inputs[position])
        return None if value is None else int(value)

    shape = operation.inputs[0].shape
    if operation.type == "OneHot" and index == 0:
        return known(1)
    if operation.type.startswith("UnsortedSegment") and index == 1:
        return known(2)
    if index != 1 or not shape.rank:
        return None
    if operation.type in ("Gather", "GatherV2", "SparseSegmentSum", "SparseSegmentMean"):
        axis = known(2) if operation.type == "GatherV2" else 0
        return None if axis is None else shape.as_list()[axis]
    if operation.type == "GatherNd":
        return min(filter(None, shape.as_list()[: operation.inputs[1].shape[-1]]), default=None)
    if operation.type == "ReverseSequence":
        return shape.as_list()[operation.get_attr("seq_dim")] or None
    return None

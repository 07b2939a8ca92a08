"""The range of values that an input expects, read from how the model begins by scaling it."""

import re
from collections import defaultdict
from typing import Any

import numpy as np
import tensorflow as tf

from common.graph import tf_nodes
from common.graph.tf_flat import Flat, fetch
from common.model.ranges import Range

_KEEPS_CHANNELS = re.compile(r"Identity|Cast|EnsureShape|StopGradient|Resize\w+|ReverseV2|Reshape")
_AFFINE = ("Mul", "RealDiv", "Add", "AddV2", "BiasAdd", "Sub")
MAX_STEPS = 12


def ranges_of(flat: Flat) -> dict[str, Range]:
    """For the inputs that expect something else than numbers near 1."""
    readers = defaultdict(list)
    for node in flat.graph.node:
        for tensor in tf_nodes.operands(node):
            readers[tensor].append(node)
    found = {}
    for name, tensor in flat.inputs.items():
        if tf.as_dtype(flat.dtypes[tensor]).is_floating:
            with np.errstate(all="ignore"):
                expected = _follow(flat, readers, tensor, Range(np.zeros(()), np.ones(())), 0)
            if not expected.is_usual:
                found[name] = expected
    return found


def _follow(
    flat: Flat, readers: dict[str, list[Any]], tensor: str, so_far: Range, steps: int
) -> Range:
    """Of several readers, the first that leads to a range of its own decides."""
    for node in readers[tensor] if steps < MAX_STEPS else ():
        after = _after(flat, node, tensor, so_far)
        if after and np.isfinite(after.centre).all() and np.isfinite(after.spread).all():
            end = _follow(flat, readers, f"{node.name}:0", after, steps + 1)
            if not (end.is_usual and so_far.is_usual):
                return end
    return so_far


def _after(flat: Flat, node: Any, tensor: str, before: Range) -> Range | None:
    operands = tf_nodes.operands(node)
    first = operands[0] == tensor
    if _KEEPS_CHANNELS.fullmatch(node.op):
        return before if first else None
    if node.op not in _AFFINE or tf_nodes.owner(other := operands[first]) not in flat.fixed:
        return None
    try:
        value = fetch(flat.session, {"value": other}, flat.weights)["value"].astype(np.float64)
        np.broadcast_shapes(value.shape, before.centre.shape, before.spread.shape)
    except (tf.errors.OpError, ValueError):  # it is fixed only once the input's shape is
        return None
    centre, spread = before.centre, before.spread
    if node.op == "Mul":
        return Range(centre, spread / value)
    if node.op == "RealDiv":
        return Range(centre, spread * value) if first else None
    if node.op == "Sub":
        return Range(centre + value * spread, spread if first else -spread)
    return Range(centre - value * spread, spread)

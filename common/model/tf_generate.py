"""Inputs made up from a signature and a seed, which TensorFlow accepts."""

import itertools
import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import tensorflow as tf

from common.core.errors import UsageError
from common.core.port import Port
from common.core.tensors import MAX_ARRAY_BYTES, Array, Arrays, Shape, as_tensor, is_float
from common.graph.tf_flat import Flat

_KEEPS_VALUES = re.compile(
    r"Identity|Cast|Reshape|Squeeze|ExpandDims|Transpose|.*Slice|Select(V2)?|ConcatV2|Pack|Unpack"
    r"|Split.*|Tile|Pad.*|Reverse(V2)?|EnsureShape|StopGradient|BroadcastTo|Unique.*|Abs|Maximum"
)
_WORDS = ("the", "Quick", "brown fox", "été", "a", "Hello, world", "42", "jumps over")


@dataclass(frozen=True)
class Attempt:
    batch: int
    length: int  # of any other unknown dimension
    whole: range  # the integers to draw from
    positive: bool  # floats lie between 0.1 and 1, and text is a number


@dataclass(frozen=True)
class Uses:
    limits: Mapping[str, int]  # for each input that serves as an index
    words: Sequence[bytes]  # some that the model's vocabularies know


def recipes(ports: Sequence[Port]) -> Iterator[Attempt]:
    """From the one that checks most to the one that most models accept."""
    for port in ports:
        if port.shape is None:
            raise UsageError(
                f"The input {port.name} has no known rank. Give --input, or a shape such as "
                f"--shape {port.name}=1x224x224x3."
            )
    shapes = [port.shape or () for port in ports]
    small = sum(abs(math.prod(shape)) for shape in shapes) < 50_000
    images = any(len(shape) == 4 for shape in shapes)
    batches = [2, 1] if small and any(shape[:1] == (-1,) for shape in shapes) else [1]
    lengths = [64, 224] if images else [8, 2, 1024]
    free = any(-1 in shape[1:] for shape in shapes)
    wholes = [range(100), range(1, 5), range(2), range(1, 2), range(1)]
    counts = any(port.dtype.startswith(("int", "uint")) for port in ports)
    for length, batch, positive, whole in itertools.product(
        lengths if free else lengths[:1], batches, (False, True), wholes if counts else wholes[:1]
    ):
        yield Attempt(batch, length, whole, positive)


def generate(ports: Sequence[Port], recipe: Attempt, uses: Uses, rng: Any) -> Arrays:
    shapes = {
        port.name: tuple(
            size if size >= 0 else recipe.length if axis else recipe.batch
            for axis, size in enumerate(port.shape or ())
        )
        for port in ports
    }
    if sum(map(math.prod, shapes.values())) * 8 > MAX_ARRAY_BYTES:
        raise UsageError("The inputs would be over the limit of 2 GiB. Give a smaller --shape.")
    return {port.name: _draw(port, shapes[port.name], recipe, uses, rng) for port in ports}


def another(sample: Arrays, ports: Sequence[Port], uses: Uses, rng: Any) -> Arrays:
    """Other data of the same shapes, and on the same scale."""
    drawn = {}
    for port in ports:
        old, recipe = sample[port.name], Attempt(1, 1, range(100), False)
        numbers = old[np.isfinite(old)].astype(float) if old.dtype.kind in "iuf" else np.zeros(0)
        if port.name in uses.limits or not numbers.size:
            drawn[port.name] = _draw(port, old.shape, recipe, uses, rng)
            continue
        low, high = numbers.min(), numbers.max()
        if is_float(old):
            spread = numbers.std() or abs(low) or 1
            new = rng.normal(numbers.mean(), spread, old.shape)
        else:
            new = np.round(rng.uniform(min(low, 0), max(high, 1), old.shape))
        drawn[port.name] = np.asarray(new).astype(old.dtype)
    return drawn


def uses_of(flat: Flat | None) -> Uses:
    if flat is None:
        return Uses({}, [])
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
    return Uses(limits, [word for tensor in keys for word in tensor.string_val[:50]])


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


def _draw(port: Port, shape: Shape, recipe: Attempt, uses: Uses, rng: Any) -> Array:
    if port.dtype == "string":
        words = [b"1", b"23"] if recipe.positive else [*uses.words, *map(str.encode, _WORDS)]
        return as_tensor(np.asarray(rng.choice(words, shape)))
    dtype, limit = tf.as_dtype(port.dtype), uses.limits.get(port.name)
    padded = len(shape) == 2 and shape[1] >= 4 and recipe.whole == range(100)
    if "mask" in port.name.lower() and padded:
        values = np.ones(shape)
    elif limit:
        wide = recipe.whole == range(100)
        values = rng.integers(0, limit if wide else min(limit, recipe.whole.stop), shape)
    elif dtype.is_bool:
        values, padded = rng.random(shape) < 0.7, False
    elif dtype.is_integer or dtype.is_quantized:
        whole = range(256) if dtype == tf.uint8 and recipe.whole == range(100) else recipe.whole
        values, padded = rng.integers(whole.start, whole.stop, shape), False
    else:
        values = rng.uniform(0.1, 1, shape) if recipe.positive else rng.standard_normal(shape)
        padded = False
    if padded:  # as sequences of tokens are, so that a mask has something to hide
        values[0, -shape[1] // 4 :] = 0
    return np.asarray(values).astype(dtype.as_numpy_dtype)

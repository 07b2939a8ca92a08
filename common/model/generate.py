"""Inputs made up from a signature and a seed, which the model accepts."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from common.core.errors import UsageError
from common.core.port import Port
from common.core.tensors import MAX_ARRAY_BYTES, Array, Arrays, Shape, as_tensor, is_float
from common.model.ranges import Range

_WORDS = ("the", "Quick", "brown fox", "été", "a", "Hello, world", "42", "jumps over")

MANY_ROWS = 256

Scale = Literal["expected", "pixels", "unit", "large", "small"]
OTHER_SCALES: tuple[Scale, ...] = ("pixels", "unit", "large", "small")


@dataclass(frozen=True)
class Attempt:
    batch: int
    length: int  # of any other unknown dimension
    whole: range  # the integers to draw from
    positive: bool  # floats lie between 0.1 and 1, and text is a number
    uneven: bool = False  # each further unknown dimension is longer, so that no image is square
    scale: Scale = "expected"  # of floats: as the model's first ops show it, or a guess
    stretch: float = 1.0


@dataclass(frozen=True)
class Uses:
    limits: Mapping[str, int]  # for each input that serves as an index
    words: Sequence[bytes]  # some that the model's vocabularies know
    ranges: Mapping[str, Range]  # for each input that the model begins by scaling
    calibrated: Mapping[str, tuple[float, float]] = field(default_factory=dict)  # if it quantises


def are_small(ports: Sequence[Port]) -> bool:
    images = any(len(port.shape or ()) == 4 and -1 in (port.shape or ())[1:] for port in ports)
    return not images and sum(abs(math.prod(port.shape or ())) for port in ports) < 50_000


def attempts(ports: Sequence[Port]) -> Iterator[Attempt]:
    """For a first call, from the one that checks most to the one that most models accept."""
    for port in ports:
        if port.shape is None:
            raise UsageError(
                f"The input {port.name} has no known rank. Give --input, or a shape such as "
                f"--shape {port.name}=1x224x224x3."
            )
    shapes = [port.shape or () for port in ports]
    batches = [2, 1] if are_small(ports) and _has_open_batch(ports) else [1]
    lengths = [64, 224] if any(len(shape) == 4 for shape in shapes) else [8, 2, 1024]
    free = any(-1 in shape[1:] for shape in shapes)
    wholes = [range(100), range(1, 5), range(2), range(1, 2), range(1)]
    counts = any(port.dtype.startswith(("int", "uint")) for port in ports)
    for length, batch, positive, whole in itertools.product(
        lengths if free else lengths[:1], batches, (False, True), wholes if counts else wholes[:1]
    ):
        yield Attempt(batch, length, whole, positive)


def other_sizes(first: Attempt, ports: Sequence[Port]) -> Iterator[list[Attempt]]:
    """For each further call, the sizes to try until the model takes one: the least, then more."""
    yield [
        replace(first, batch=1, length=length) for length in (1, first.length // 2, first.length)
    ]
    longer = first.length + first.length // 2 + 1
    lengths = [(longer, True), (longer, False), (2 * first.length, False), (first.length, False)]
    yield [
        replace(first, batch=batch, length=length, uneven=uneven)
        for batch in ([first.batch + 1, first.batch] if _has_open_batch(ports) else [1])
        for length, uneven in lengths
    ]


def with_many_rows(usual: Attempt, ports: Sequence[Port]) -> Attempt:
    row = sum(math.prod(_shape(port, replace(usual, batch=1))) for port in ports)
    rows = min(MANY_ROWS, 500_000 // (row or 1))
    return replace(usual, batch=max(rows, usual.batch)) if _has_open_batch(ports) else usual


def generate(ports: Sequence[Port], attempt: Attempt, uses: Uses, rng: Any) -> Arrays:
    shapes = {port.name: _shape(port, attempt) for port in ports}
    if sum(map(math.prod, shapes.values())) * 8 > MAX_ARRAY_BYTES:
        raise UsageError("The inputs would be over the limit of 2 GiB. Give a smaller --shape.")
    return {port.name: _draw(port, shapes[port.name], attempt, uses, rng) for port in ports}


def another(sample: Arrays, ports: Sequence[Port], uses: Uses, rng: Any) -> Arrays:
    """Other data of the same shapes, and within the same range."""
    drawn = {}
    for port in ports:
        old, attempt = sample[port.name], Attempt(1, 1, range(100), False)
        numbers = old[np.isfinite(old)].astype(float) if old.dtype.kind in "iuf" else np.zeros(0)
        if port.name in uses.limits or not numbers.size:
            drawn[port.name] = _draw(port, old.shape, attempt, uses, rng)
            continue
        low, high = numbers.min(), numbers.max()
        if low == high:
            low, high = min(low, 0), max(high, 1 if high >= 0 else 0)
        new = low + (high - low) * _between_0_and_1(old.shape, rng)
        drawn[port.name] = np.asarray(new if is_float(old) else np.round(new)).astype(old.dtype)
    return drawn


def _has_open_batch(ports: Sequence[Port]) -> bool:
    return any((port.shape or ())[:1] == (-1,) for port in ports)


def _shape(port: Port, attempt: Attempt) -> Shape:
    lengths = itertools.count(attempt.length, 3 * attempt.uneven)
    return tuple(
        size if size >= 0 else next(lengths) if axis else attempt.batch
        for axis, size in enumerate(port.shape or ())
    )


def _between_0_and_1(shape: Shape, rng: Any) -> Array:
    """Each image has colours of its own, or pooling would make all images alike."""
    values = rng.random(shape)
    if len(shape) < 4:
        return np.asarray(values)
    return np.asarray((values + rng.random((shape[0], *[1] * (len(shape) - 2), shape[-1]))) / 2)


def _floats(shape: Shape, expected: Range | None, attempt: Attempt, rng: Any) -> Array:
    if attempt.positive:
        return np.asarray(rng.uniform(0.1, 1, shape))
    as_shown = attempt.scale == "expected" and expected
    if attempt.scale == "pixels" or (as_shown and as_shown.is_of_pixels(shape)):
        return 255 * _between_0_and_1(shape, rng)
    if attempt.scale == "unit":
        return _between_0_and_1(shape, rng)
    size = {"large": 100, "small": 0.01}.get(attempt.scale, 1) * attempt.stretch
    centre, spread = expected.spread_over(shape) if expected else (0, 1)
    return np.asarray(centre + spread * size * rng.standard_normal(shape))


def _draw(port: Port, shape: Shape, attempt: Attempt, uses: Uses, rng: Any) -> Array:
    if port.dtype == "string":
        words = [b"1", b"23"] if attempt.positive else [*uses.words, *map(str.encode, _WORDS)]
        return as_tensor(np.asarray(rng.choice(words, shape)))
    dtype, limit = _numpy_type(port.dtype), uses.limits.get(port.name)
    padded = len(shape) == 2 and shape[1] >= 4 and attempt.whole == range(100)
    if "mask" in port.name.lower() and padded:
        values = np.ones(shape)
    elif limit:
        wide = attempt.whole == range(100)
        values = rng.integers(0, limit if wide else min(limit, attempt.whole.stop), shape)
    elif dtype.kind == "b":
        values, padded = rng.random(shape) < 0.7, False
    elif dtype == np.uint8 and len(shape) >= 4 and attempt.whole == range(100):
        values = 256 * _between_0_and_1(shape, rng)
    elif dtype.kind in "iu" or dtype.names:
        whole = range(256) if dtype == np.uint8 and attempt.whole == range(100) else attempt.whole
        values, padded = rng.integers(whole.start, whole.stop, shape), False
    elif port.name in uses.calibrated:
        low, high = uses.calibrated[port.name]
        values, padded = low + (high - low) * _between_0_and_1(shape, rng), False
    else:
        values = _floats(shape, uses.ranges.get(port.name), attempt, rng)
        padded = False
    if padded:  # as sequences of tokens are, so that a mask has something to hide
        values[0, -shape[1] // 4 :] = 0
    return np.asarray(values).astype(dtype)


def _numpy_type(name: str) -> np.dtype[Any]:
    """One of TensorFlow's quantised types is a record around an integer."""
    return np.dtype([(name, name[1:])]) if name.startswith("q") else np.dtype(name)

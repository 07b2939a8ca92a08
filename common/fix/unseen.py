"""In a worker: data like the user's that no search has seen, with the right answers."""

import itertools
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from common.core.port import Port
from common.core.tensors import Arrays, is_float, load_arrays
from common.fix.protocol import DrawUnseen
from common.model import generate
from common.model.feeding import Feeding
from common.model.generate import Uses
from common.model.preparation import Preparation
from common.model.protocol import INPUTS
from common.model.result import CallMade
from common.model.series import Series

TRIES = 4  # for each call that is wanted, since TensorFlow refuses some data
PROBES = 40  # further tries, for an output that has not moved
LEAST_MOVE = 1e-3  # of an output's largest value
LARGE = 200_000  # elements; the open sizes of such inputs hardly grow


def draw(job: DrawUnseen, run: Callable[[Arrays], Arrays], uses: Uses) -> list[CallMade]:
    rng = np.random.default_rng([job.seed, len(job.samples)])
    as_they_are = Feeding.of(job.ports, [], Preparation(), raw=False, generated=True)
    series = Series("", Path(job.folder), run, None, (), as_they_are, least_move=LEAST_MOVE)
    series.follow([Path(sample) for sample in job.samples])
    floats = [port for port in job.ports if "float" in port.dtype]

    def offer(change: Callable[[Arrays], Arrays], must_move: bool = False) -> None:
        """Changes one of the old calls, and offers it if that makes it new."""
        sample = Path(job.samples[rng.integers(len(job.samples))])
        stored = load_arrays(sample / INPUTS)
        old = {port.name: stored[port.name] for port in job.ports}
        new = {name: np.asarray(values) for name, values in change(old).items()}
        if series.state or not all(np.array_equal(new[name], old[name]) for name in old):
            series.offer(new, must_move=must_move)

    def other_floats(old: Arrays) -> Arrays:
        return old | generate.another(old, floats, uses, rng)

    # None of these repeats a float, since TensorFlow leaves the order of equal scores open.
    ways: list[Callable[[Arrays], Arrays]] = [
        lambda old: generate.another(old, job.ports, uses, rng),
        lambda old: other_floats(_resized(old, job.ports, rng)),
        other_floats,
        lambda old: {name: rng.permutation(x.ravel()).reshape(x.shape) for name, x in old.items()},
    ]
    for way in itertools.islice(itertools.cycle(ways), TRIES * job.count):
        if len(series.calls) < job.count:
            offer(way)
    for _ in range(PROBES):
        if series.mute:
            offer(lambda old: _far_from(old, job.ports, rng), must_move=True)
    return series.calls


def _far_from(old: Arrays, ports: Sequence[Port], rng: Any) -> Arrays:
    """For an output that data like the user's does not move, such as a count at its limit."""
    new = _resized(old, ports, rng) if rng.random() < 0.5 else dict(old)
    for name, value in new.items():
        if is_float(value):
            spread, centre = rng.choice([0.1, 1, 10]), rng.choice([-3, 0, 0, 3])
            new[name] = np.asarray(spread * rng.normal(centre, 1, value.shape)).astype(value.dtype)
        elif value.dtype.kind in "iub" and rng.random() < 0.3:
            new[name] = np.asarray(rng.integers(0, rng.choice([2, 8]), value.shape), value.dtype)
    return new


def _resized(old: Arrays, ports: Sequence[Port], rng: Any) -> Arrays:
    """Open axes that were of one size get one new size, since they may have to agree."""
    is_large = sum(value.size for value in old.values()) > LARGE
    picks: dict[tuple[bool, int], Any] = {}
    new = dict(old)
    for port in ports:
        for axis, declared in enumerate(port.shape or ()):
            size = old[port.name].shape[axis]
            if declared < 0 and not size:  # with no values to pick from
                shape = [2 if n == axis else each for n, each in enumerate(new[port.name].shape)]
                new[port.name] = np.zeros(shape, old[port.name].dtype)
            elif declared < 0:
                sizes = [size + 1, *([] if is_large else [size + 3, 2 * size]), *[1] * (axis == 0)]
                chosen = picks.setdefault(
                    (axis == 0, size), rng.integers(size, size=rng.choice(sizes))
                )
                new[port.name] = np.take(new[port.name], chosen, axis)
    return new

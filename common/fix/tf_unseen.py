"""In a worker: data like the user's that no search has seen, with TensorFlow's answers."""

import itertools
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf

from common.core.port import Port
from common.core.tensors import Arrays, is_float, load_arrays, save_arrays
from common.fix.protocol import DrawUnseen
from common.graph.tf_flat import Flat, kept, state_in
from common.judge import movement
from common.model import tf_generate
from common.model.protocol import EXPECTED, INPUTS
from common.model.result import CallMade
from common.model.tf_series import are_finite

TRIES = 4  # for each call that is wanted, since TensorFlow refuses some data
PROBES = 40  # further tries, for an output that has not moved
LARGE = 200_000  # elements; the open sizes of such inputs hardly grow


def draw(job: DrawUnseen) -> list[CallMade]:
    calls = _Calls(job, kept(job.graph), np.random.default_rng([job.seed, len(job.samples)]))
    uses, rng = tf_generate.uses_of(calls.flat), calls.rng
    floats = [port for port in job.ports if "float" in port.dtype]

    def other_floats(old: Arrays) -> Arrays:
        return old | tf_generate.another(old, floats, uses, rng)

    # None of these repeats a float, since TensorFlow leaves the order of equal scores open.
    ways: list[Callable[[Arrays], Arrays]] = [
        lambda old: tf_generate.another(old, job.ports, uses, rng),
        lambda old: other_floats(_resized(old, job.ports, rng)),
        other_floats,
        lambda old: {name: rng.permutation(x.ravel()).reshape(x.shape) for name, x in old.items()},
    ]
    for way in itertools.islice(itertools.cycle(ways), TRIES * job.count):
        if len(calls.made) < job.count:
            calls.offer(way)
    for _ in range(PROBES):
        if calls.mute:
            calls.offer(lambda old: _far_from(old, job.ports, rng), must_move=True)
    return calls.made


class _Calls:
    def __init__(self, job: DrawUnseen, flat: Flat, rng: Any) -> None:
        self._job, self.flat, self.rng = job, flat, rng
        self.made: list[CallMade] = []
        last = load_arrays(Path(job.samples[-1], INPUTS))
        self._state = state_in(flat.run(last)) if state_in(last) else {}
        self.mute = load_arrays(Path(job.samples[0], EXPECTED))  # outputs that have not moved yet
        for sample in job.samples[1:]:
            self.mute = self._still_mute(load_arrays(Path(sample, EXPECTED)))

    def offer(self, change: Callable[[Arrays], Arrays], must_move: bool = False) -> None:
        """Changes one of the old calls. It is kept if it is new, and TensorFlow takes it."""
        job = self._job
        sample = Path(job.samples[self.rng.integers(len(job.samples))])
        stored = load_arrays(sample / INPUTS)
        old = {port.name: stored[port.name] for port in job.ports}
        inputs = {name: np.asarray(x) for name, x in change(old).items()}
        if not self._state and all(np.array_equal(inputs[name], old[name]) for name in old):
            return
        try:
            outputs = self.flat.run(inputs | self._state)
        except tf.errors.OpError:
            return
        mute = self._still_mute(outputs)
        is_sound = are_finite(outputs) or not are_finite(load_arrays(sample / EXPECTED))
        if is_sound and not (must_move and len(mute) == len(self.mute)):
            (folder := Path(job.folder, str(len(self.made)))).mkdir()
            save_arrays(folder / INPUTS, inputs | self._state)
            self._state, self.mute = state_in(outputs), mute
            save_arrays(
                folder / EXPECTED, {n: x for n, x in outputs.items() if n not in self._state}
            )
            self.made.append(CallMade.of(None, inputs))

    def _still_mute(self, outputs: Arrays) -> Arrays:
        return {
            name: first if first.size else outputs[name]
            for name, first in self.mute.items()
            if not movement.differs(
                first, outputs[name], np.asarray(1e-3 * movement.largest(first))
            )
        }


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

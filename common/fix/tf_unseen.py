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
from common.graph.tf_flat import kept, state_in
from common.model import tf_generate
from common.model.protocol import EXPECTED, INPUTS
from common.model.result import CallMade

TRIES = 4  # for each call that is wanted, since TensorFlow refuses some data
LARGE = 200_000  # elements; the open sizes of such inputs hardly grow


def draw(job: DrawUnseen) -> list[CallMade]:
    flat, rng = kept(job.graph), np.random.default_rng([job.seed, len(job.samples)])
    uses, last = tf_generate.uses_of(flat), load_arrays(Path(job.samples[-1], INPUTS))
    state = state_in(flat.run(last)) if state_in(last) else {}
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
    calls: list[CallMade] = []
    for way in itertools.islice(itertools.cycle(ways), TRIES * job.count):
        sample = Path(job.samples[rng.integers(len(job.samples))])
        old = {port.name: load_arrays(sample / INPUTS)[port.name] for port in job.ports}
        inputs = {name: np.asarray(x) for name, x in way(old).items()}
        if not state and all(np.array_equal(inputs[name], old[name]) for name in old):
            continue
        try:
            outputs = flat.run(inputs | state)
        except tf.errors.OpError:
            continue
        if _are_finite(outputs) or not _are_finite(load_arrays(sample / EXPECTED)):
            (folder := Path(job.folder, str(len(calls)))).mkdir()
            save_arrays(folder / INPUTS, inputs | state)
            state = state_in(outputs)
            save_arrays(folder / EXPECTED, {n: x for n, x in outputs.items() if n not in state})
            calls.append(CallMade.of(None, inputs))
        if len(calls) == job.count:
            break
    return calls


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


def _are_finite(outputs: Arrays) -> bool:
    return all(np.isfinite(value).all() for value in outputs.values() if is_float(value))

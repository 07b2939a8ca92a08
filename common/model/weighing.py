"""Judges one call's outputs on as few disturbed runs as leave no doubt."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from common.core.arithmetic import Arithmetic
from common.core.tensors import Array, Arrays, is_float
from common.judge import movement
from common.judge.movement import Judgement, UserTolerance

ALL_RUNS = 16  # each flips a near-tie about every other time
SUSPICIOUS = {"f32": 1e-4, "f16": 5e-2, "bf16": 1e-1}  # an error, as a share of the largest value
PLAINLY = 0.05  # of its largest value; an output that moves so far responds to its inputs

Judgements = dict[str, Judgement]


def run_counts(nodes: int, call: int = 0) -> tuple[int, ...]:
    """Two runs settle a right model. A small one can afford more, which show its near-ties.

    A later call needs none if it is well within the least that its bound could be.
    """
    first = 2 if nodes > 200 else 8
    return (first, ALL_RUNS) if call == 0 else (0, first, ALL_RUNS)


def weigh(
    expected: Arrays,
    actual: Arrays,
    disturbed: Callable[[int], list[Arrays]],
    counts: Sequence[int],
    used: Arithmetic,
    tolerances: Mapping[str, UserTolerance] | None = None,
    centre: Arrays | None = None,
    engine: str = "TensorFlow",
) -> Judgements:
    """An output that is in `centre` is held to those values, and not to TensorFlow's."""
    for count in counts:
        runs, judgements = disturbed(count), {}
        for name in (name for name in expected if name in actual):
            wanted, moved = expected[name], [run[name] for run in runs]
            if centre and name in centre:
                wanted, moved = centre[name], _moved_alike(centre[name], wanted, moved)
            tolerance = (tolerances or {}).get(name)
            judgements[name] = movement.judge(
                name, wanted, actual[name], moved, used, tolerance, engine
            )
        if not any(_is_doubtful(each, used, count) for each in judgements.values()):
            break
    return judgements


def plainly_differs(first: Array, other: Array, share: float = PLAINLY) -> bool:
    return movement.differs(first, other, np.asarray(share * movement.largest(first)))


def _moved_alike(centre: Array, expected: Array, runs: list[Array]) -> list[Array]:
    """The centre, moved as each run moved TensorFlow's answer."""
    if not (is_float(centre) and is_float(expected)) or centre.shape != expected.shape:
        return [expected, *runs]
    with np.errstate(all="ignore"):
        return [centre + (run - expected) for run in runs if run.shape == expected.shape]


def _is_doubtful(found: Judgement, used: Arithmetic, runs: int) -> bool:
    suspicious = found.error > SUSPICIOUS[used.narrowest] * found.largest
    vague = bool(found.accepts_zeros and found.largest)
    return bool(
        found.wrong or found.flipped or suspicious or vague or (not runs and found.share > 0.5)
    )

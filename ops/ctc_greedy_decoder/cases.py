from itertools import product
from typing import Any

import numpy as np
from numpy.random import Generator

from common.core.data import distinct
from common.core.tensors import Array, Arrays, Shape
from common.core.tolerance import Rounding
from common.describe import Choice, OneOf, Op, Tensor, require


def best_path(rng: Generator, path: str, shape: Shape, blank: int) -> Array:
    """The winning class at each step, as [steps, batch]."""
    steps, batch, classes = shape
    labels = [label for label in range(classes) if label != blank] or [blank]
    rows = []
    for row in range(batch):
        a, b = np.resize(rng.permutation(labels), 2)
        if path == "all_blank" or (path == "blank_row" and row == 1):
            rows.append(np.full(steps, blank))
        elif path == "no_blank":  # never a repeat either, so each step gives one label
            rows.append(np.resize(rng.permutation(labels), steps))
        else:  # a repeat that merges, one that a blank splits, then anything
            opening = [a, a, blank, a, b, b] if row % 2 == 0 else [blank, b, b, a, blank, a]
            rest = np.repeat(rng.integers(classes, size=steps), rng.integers(1, 3, size=steps))
            rows.append(np.concatenate([opening, rest])[:steps])
    return np.array(rows, int).reshape(batch, steps).T


def scores(rng: Generator, contest: str, best: Array, classes: int) -> Array:
    """The winner leads by 1/16 or more, which rounding to f16 cannot undo."""
    top = rng.uniform(-4, 4, (*best.shape, 1))
    wins = best[..., None] == np.arange(classes)
    if contest == "tied":  # with a later class: TensorFlow takes the first
        wins |= np.arange(classes) == rng.integers(best, classes)[..., None]
    if contest == "negative":
        top -= 5
    if contest == "impossible_step":
        top[0] = -np.inf
    if contest == "minus_infinity":
        return np.where(wins, top, -np.inf)
    return np.where(wins, top, top - rng.uniform(1 / 16, 3, wins.shape))


def derive(
    rng: Generator, logits: Array, values: str, lengths: str, path: str, contest: str, blank: int
) -> Arrays:
    steps, batch, classes = logits.shape
    require(logits.size and -classes <= blank < classes)
    require(values != "specials")  # TensorFlow does not say which class wins against a NaN
    if values == "ordinary":
        best = best_path(rng, path, logits.shape, blank % classes)
        logits = scores(rng, contest, best, classes).astype(logits.dtype)
    cycle = {
        "full": [steps],
        "unequal": [steps, max(steps // 2, 1), max(steps - 1, 1), 1],
        "short": [steps - 2, steps - 3],
        "with_zero": [steps, 0],
        "zeros": [0],
        "classes": [classes],  # as in OpenVINO's own test
    }[lengths]
    return {"logits": logits, "lengths": np.resize(np.array(cycle, np.int32), batch)}


SHAPES = [
    (1, 1, 2), (1, 3, 4), (7, 1, 3), (7, 2, 2), (7, 2, 1), (67, 2, 5), (8, 17, 4), (7, 2, 67),
    (200, 4, 29),
]  # fmt: skip
# Nightly tries each of these merged and not, and both sparse and dense.
VARIATIONS: list[dict[str, Any]] = [
    *(dict(lengths=lengths) for lengths in ("full", "unequal", "short", "with_zero", "zeros")),
    *(dict(shape=shape, lengths="unequal") for shape in SHAPES),
    *(dict(blank=blank) for blank in (0, 1, 3, 4, -2, -5)),
    *(dict(path=path, lengths="unequal") for path in ("blank_row", "all_blank", "no_blank")),
    *(dict(contest=each) for each in ("tied", "negative", "minus_infinity", "impossible_step")),
    *(dict(const=[name], lengths="unequal") for name in ("logits", "lengths")),
    *(dict(shapes=shapes, lengths="unequal") for shapes in ("dynamic", "unranked")),
    dict(dtype="float64"),
]

OP = Op(
    # As [steps, batch, classes].
    logits=Tensor(("float32", "float64"), shapes=[(9, 3, 5), (3, 1, 2)], values=distinct),
    lengths=Choice("full", "unequal", "with_zero"),
    path=Choice("mixed", "no_blank"),
    contest=Choice("clear", "tied"),
    merge=OneOf(False, True),
    blank=OneOf(-1, 0, -2),
    dense=OneOf(False, True),
    derive=derive,
    rounds=Rounding(units=8),  # the log probability only adds
    picked=[
        dict(lengths="unequal"),
        *(dict(merge=True, lengths=each) for each in ("full", "unequal", "short", "with_zero")),
        *(dict(merge=True, blank=blank) for blank in (0, 2, 4, -2)),
        *(dict(merge=True, path=path) for path in ("blank_row", "all_blank")),
        *(dict(merge=True, contest=contest) for contest in ("tied", "minus_infinity")),
        *(dict(merge=True, shape=shape) for shape in [(1, 1, 2), (67, 2, 5), (7, 2, 67)]),
        *(dict(merge=True, const=[name]) for name in ("logits", "lengths")),
        dict(merge=True, dtype="float64"),
        dict(merge=True, lengths="unequal", shapes="dynamic"),
        # The legacy frontend takes only the dense form.
        *(dict(dense=True, lengths="unequal", merge=merge) for merge in (False, True)),
        *(dict(dense=True, merge=True, path="no_blank", lengths=n) for n in ("full", "unequal")),
        dict(dense=True, merge=True, lengths="unequal", blank=0),
        dict(dense=True, merge=True, lengths="unequal", contest="tied"),
    ],
    nightly=[
        # The parameter sets of OpenVINO's test_tf_CTCGreedyDecoder.py.
        *(
            dict(shape=shape, merge=merge, lengths="classes", const=["lengths"])
            for shape, merge in product([(6, 1, 4), (10, 1, 7)], (False, True))
        ),
        *(
            dict(variation, merge=merge, dense=dense)
            for variation, merge, dense in product(VARIATIONS, (False, True), (False, True))
        ),
    ],
)

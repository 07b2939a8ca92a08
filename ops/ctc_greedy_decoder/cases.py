from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np
from numpy.random import Generator

from common.core.case import Case, words
from common.core.data import distinct
from common.core.tensors import Array, Arrays, Shape
from common.core.tolerance import Rounding
from common.describe import Choice, OneOf, Op, Tensor, require

# From the number of steps to the lengths that the batch cycles through.
LENGTHS: dict[str, Callable[[int], list[int]]] = {
    "full": lambda steps: [steps],
    "unequal": lambda steps: [steps, max(steps // 2, 1), max(steps - 1, 1), 1],
    "short": lambda steps: [steps - 2, steps - 3],
    "with_zero": lambda steps: [steps, 0],
    "zeros": lambda _: [0],
    "classes": lambda steps: [4 if steps == 6 else 7],  # upstream takes it from the class axis
}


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


def scores(rng: Generator, kind: str, best: Array, classes: int) -> Array:
    """The winner leads by 1/16 or more, which rounding to f16 cannot undo."""
    top = rng.uniform(-4, 4, (*best.shape, 1))
    wins = best[..., None] == np.arange(classes)
    if kind == "ties":  # with a later class: TensorFlow takes the first
        wins |= np.arange(classes) == rng.integers(best, classes)[..., None]
    if kind == "negative":
        top -= 5
    if kind == "impossible_step":
        top[0] = -np.inf
    losers = -np.inf if kind == "minus_infinity" else top - rng.uniform(1 / 16, 3, wins.shape)
    return np.where(wins, top, losers)


def name(dtype: str, shape: Shape, merge: bool, blank: int, dense: bool, *more: str | bool) -> str:
    last = blank in (-1, shape[2] - 1)
    return words(
        "dense" if dense else "sparse", dtype, shape, "merge" if merge else "keep",
        blank != -1 and f"blank_{blank}".replace("-", "minus"), not last and "early_blank",
        blank < -1 and "from_end", *more,
    )  # fmt: skip


def case(
    shape: Shape = (9, 3, 5), merge: bool = True, lengths: str = "unequal", blank: int = -1,
    path: str = "", fill: str = "", dense: bool = False, dtype: str = "float32", label: str = "",
    **options: Any,
) -> Case:  # fmt: skip
    steps, batch, classes = shape

    def draw(rng: Generator) -> Arrays:
        logits = scores(rng, fill, best_path(rng, path, shape, blank % classes), classes)
        cycle = np.array(LENGTHS[lengths](steps), np.int32)
        return {"logits": logits.astype(dtype), "lengths": np.resize(cycle, batch)}

    padded = bool(np.any(np.resize(LENGTHS[lengths](steps), batch) < steps)) and "padded"
    title = name(dtype, shape, merge, blank, dense, lengths, padded, path, fill, label)
    return Case(title, draw, {"merge": merge, "blank": blank, "dense": dense}, **options)


BOTH = (True, False)
SHAPES: list[Shape] = [
    (1, 1, 2), (1, 3, 4), (7, 1, 3), (7, 2, 2), (7, 2, 1), (67, 2, 5), (8, 17, 4), (7, 2, 67),
    (200, 4, 29),
]  # fmt: skip


def sweep(**form: Any) -> list[Case]:
    whole: dict[str, Any] = {**form, "lengths": "full"}
    return [
        *(case(shape, **form) for shape in SHAPES),
        *(case(lengths=lengths, **form) for lengths in LENGTHS if lengths != "classes"),
        *(case(blank=blank, **whole) for blank in (0, 1, 3, 4, -2, -5)),
        *(case(path=path, **form) for path in ("blank_row", "all_blank", "no_blank")),
        *(case(fill=fill, **whole) for fill in ("ties", "negative", "minus_infinity")),
        case(fill="impossible_step", **whole),
        case(dtype="float64", **whole),
        *(case(const=(operand,), **form) for operand in ("logits", "lengths")),
        *(case(shapes=shapes, **form) for shapes in ("dynamic", "unranked")),
    ]


def derive(logits: Array, values: str, blank: int, padded: bool) -> Arrays:
    steps, batch, classes = logits.shape
    require(logits.size and -classes <= blank < classes)
    require(values != "specials")  # TensorFlow does not say which class wins against a NaN
    cycle = LENGTHS["unequal" if padded else "full"](steps)
    return {"lengths": np.resize(np.array(cycle, np.int32), batch)}


OP = Op(
    logits=Tensor(("float32", "float64"), shapes=[(8, 3, 4), (3, 1, 2)], values=distinct),
    padded=Choice(False, True),
    merge=OneOf(False, True),
    blank=OneOf(-1, 0, -2),
    dense=OneOf(False, True),
    derive=derive,
    rounds=Rounding(units=8),  # the log probability only adds
    picked=[
        *(case(merge=merge, lengths=lengths) for merge in BOTH for lengths in ("full", "unequal")),
        *(case(lengths=lengths) for lengths in ("short", "with_zero")),
        *(case(blank=blank, lengths="full") for blank in (0, 2, 4, -2)),
        *(case(path=path, lengths="full") for path in ("blank_row", "all_blank")),
        *(case(fill=fill, lengths="full") for fill in ("ties", "minus_infinity")),
        *(case(shape, lengths="full") for shape in [(1, 1, 2), (67, 2, 5), (7, 2, 67)]),
        case(dtype="float64", lengths="full"),
        case(lengths="full", const=("lengths",)),
        case(lengths="full", const=("logits",)),
        case(shapes="dynamic"),
        *(case(merge=merge, dense=True) for merge in BOTH),
        case(dense=True, lengths="full", path="no_blank"),
        case(dense=True, path="no_blank"),
        case(dense=True, blank=0),
        case(dense=True, fill="ties"),
    ],
    nightly=[
        # The parameter sets of OpenVINO's test_tf_CTCGreedyDecoder.py.
        *(
            case(shape, merge, "classes", label="upstream", const=("lengths",))
            for shape, merge in product([(6, 1, 4), (10, 1, 7)], BOTH)
        ),
        *(c for merge, dense in product(BOTH, BOTH) for c in sweep(merge=merge, dense=dense)),
    ],
)

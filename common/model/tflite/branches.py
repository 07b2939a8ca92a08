"""Adds calls until each IF of a file has taken both of its branches, where data can be found."""

import contextlib
import itertools

import numpy as np

from common.core.errors import InexpressibleError
from common.core.tensors import Arrays, is_float
from common.model.series import Series
from common.model.tflite.flat import FlatFile

SPREADS = (1, 10, 100, 0.1)  # of the floats that are tried, around zero
MOST_TRIES = 24


def take_both(series: Series, flat: FlatFile, seed: int) -> list[str]:
    """Returns a note for each branch that no call takes. The model must keep no state."""
    operators = flat.wiring.operators
    conditions = {
        x: operators[n].inputs[0] for x, n in flat.nodes.items() if operators[n].builtin == "IF"
    }
    untaken = set(itertools.product(conditions, (True, False)))

    def taken_by(data: Arrays) -> set[tuple[str, bool]]:
        with contextlib.suppress(InexpressibleError):
            values = flat.values(series.feeding.for_tensorflow(data))
            return {
                (x, bool(flat.stepper.value(at, values).item())) for x, at in conditions.items()
            }
        return set()

    for folder in series.folders:
        untaken -= taken_by(series.data_of(folder)) if untaken else set()
    first, rng = series.data_of(series.folders[0]), np.random.default_rng(seed)
    for spread in itertools.islice(itertools.cycle(SPREADS), MOST_TRIES):
        if not untaken:
            break
        data = first | {
            name: rng.normal(0, spread, x.shape).astype(x.dtype)
            for name, x in first.items()
            if is_float(x)
        }
        if (new := taken_by(data) & untaken) and series.offer(data):
            untaken -= new
    return [
        f"No call took the {'then' if side else 'else'} branch of IF at {name}, so its values were "
        "not checked. Give data that does, with --input."
        for name, side in sorted(untaken)
    ]

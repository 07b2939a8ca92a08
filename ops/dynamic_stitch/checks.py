from typing import Any

import numpy as np

from common.core.prediction import Prediction
from common.core.tensors import Array, Arrays

MOST_THREADS = 256


def promised(outputs: Arrays, **given: Any) -> Arrays:
    """A row that no index names may hold anything."""
    named = np.concatenate([x.ravel() for name, x in given.items() if name.startswith("rows")])
    masked = {name: merged.copy() for name, merged in outputs.items()}
    for merged in masked.values():
        merged[~np.isin(np.arange(len(merged)), named)] = 0
    return masked


def predictions(**given: Any) -> dict[str, Prediction]:
    """Each thread takes a run of rows, so only the first few of many are sure to keep order."""
    pieces = range(sum(name.startswith("rows") for name in given))
    shape = given["x0"].shape[given["rows0"].ndim :]
    places = np.concatenate([given[f"rows{n}"].ravel() for n in pieces])
    rows = np.concatenate([given[f"x{n}"].reshape(given[f"rows{n}"].size, *shape) for n in pieces])
    rivals: dict[int, list[int]] = {}  # the rows that may end up in each place
    for row, place in enumerate(places.tolist()):
        earlier = [] if row < len(places) // MOST_THREADS else rivals.get(place, [])
        rivals[place] = [*earlier, row]

    def form(turn: int) -> Arrays:
        merged = np.zeros((places.max(initial=-1) + 1, *shape), rows.dtype)
        merged[list(rivals)] = rows[[own[turn % len(own)] for own in rivals.values()]]
        return _outputs(merged)

    turns = range(max(map(len, rivals.values()), default=1))
    return {"earlier-row-wins": Prediction([form(turn) for turn in turns])}


def _outputs(merged: Array) -> Arrays:
    if merged.dtype.kind == "c":
        return {"merged_real": merged.real, "merged_imag": merged.imag}
    return {"merged": merged}

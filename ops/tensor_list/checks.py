from typing import Any

import numpy as np

from common.core.tensors import Array, Arrays


def predictions(
    x: Array, item: Any = None, index: Any = None, walk: str = "keras", **_: object
) -> dict[str, Arrays]:
    """A loop's list with nothing but the rows that the loop wrote."""
    if walk not in ("part", "one_place"):
        return {}
    states = np.maximum(np.maximum.accumulate(x), item)
    return {"written-rows": {"y": states[:index] if walk == "part" else states[-1:]}}

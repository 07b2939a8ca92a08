from typing import Any

import numpy as np

from common.core.tensors import Arrays


def promised(outputs: Arrays, **given: Any) -> Arrays:
    """A row that no index names may hold anything."""
    named = np.concatenate([x.ravel() for name, x in given.items() if name.startswith("rows")])
    masked = {name: merged.copy() for name, merged in outputs.items()}
    for merged in masked.values():
        merged[~np.isin(np.arange(len(merged)), named)] = 0
    return masked

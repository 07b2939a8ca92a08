import numpy as np

from common.core.facts import Facts
from common.core.tensors import Array, Arrays


def predictions(x: Array, form: str = "keras", **_: object) -> dict[str, Arrays]:
    return {"infinity-kept": {"y": np.where(x == np.inf, x, np.nan)}} if form == "abs" else {}


def has_vector_as_long_as_axis_1(node: Facts) -> bool:
    vectors = node.shapes(*node.constants) - {(), (1,)}
    return any(shape[1:2] in vectors for shape in node.shapes(*node.outputs))

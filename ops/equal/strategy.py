from typing import Any

import numpy as np
from hypothesis import strategies as st

from common.core.case import Case
from common.explore.strategies import awkward, broadcastable, placement, tensors
from ops.equal.cases import DTYPES, POWERS, name

# Strings and the wide types have the most to go wrong, so they are drawn more often.
WEIGHTED = (*DTYPES, "float32", "float64", "int32", "int64", "uint32", "string", "string")


def families(dtype: str) -> dict[str, st.SearchStrategy[Any]]:
    found = awkward(dtype)
    for power in POWERS.get(dtype, ()):
        found[f"around_2p{power}"] = st.sampled_from([0, 1, 2**power - 1, 2**power, 2**power + 1])
    if found.pop("fractions", None) is not None:
        one = np.ones((), dtype)
        found["neighbours"] = st.sampled_from([1, float(np.nextafter(one, one + one))])
    if dtype == "float32":
        found["denormals"] = st.sampled_from([0, 1e-40, -1e-40, 2e-40])
    return found


@st.composite
def cases(draw: st.DrawFn) -> Case:
    dtype = draw(st.sampled_from(WEIGHTED))
    family = draw(st.sampled_from(list(families(dtype))))
    x, y = draw(broadcastable())
    values = families(dtype)[family]
    operands = {"x": draw(tensors(dtype, x, values)), "y": draw(tensors(dtype, y, values))}
    return Case(name(dtype, x, y, family), operands, **draw(placement("y", "x")))


CASES = cases()

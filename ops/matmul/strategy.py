from typing import Any

from hypothesis import strategies as st

from common.core.case import Case
from common.explore.strategies import SIZES, awkward, broadcastable, placement, tensors
from ops.matmul.cases import DTYPES, FLIPS, KINDS, MIXED, name


def families(dtype: str) -> dict[str, st.SearchStrategy[Any]]:
    found = awkward(dtype)
    if dtype in ("int32", "int64"):
        found["large"] = st.integers(4097, 5000)
    if dtype in ("int8", "uint8"):
        found["large"] = st.integers(100, 127)
    return found


@st.composite
def cases(draw: st.DrawFn) -> Case:
    kind = draw(st.sampled_from(KINDS))
    dtype = draw(st.sampled_from([t for t in DTYPES if (kind, t) != ("batch_v3", "float16")]))
    b_dtype, out = dtype, None
    if kind == "batch_v3" and draw(st.booleans()):
        dtype, b_dtype, out = draw(st.sampled_from(MIXED))
    family = draw(st.sampled_from([word for word in families(dtype) if word in families(b_dtype)]))
    left, right = draw(broadcastable(max_rank=0 if kind == "rank2" else 2))
    right = left if kind == "batch_v1" else right
    m, k, n = draw(SIZES), draw(SIZES), draw(SIZES)
    a_values, b_values = families(dtype)[family], families(b_dtype)[family]
    if family == "extremes":  # one term, times 0 or 1: whether a sum overflows depends on its order
        k, b_values = 1, st.sampled_from([1, 0])
    if out == "int32" and k > 5:  # even small values can then pass the range of 8 bits
        family = family or "large"
    flip = draw(st.sampled_from(FLIPS))
    a, b = left + ((k, m) if "a" in flip else (m, k)), right + ((n, k) if "b" in flip else (k, n))
    operands = {
        "a": draw(tensors(dtype, a, a_values)),
        "b": draw(tensors(b_dtype, b, b_values)),
    }
    attrs = dict(kind=kind, flip_a="a" in flip, flip_b="b" in flip, out=out)
    title = name(kind, dtype, a, b, flip, *([f"by_{b_dtype}", f"to_{out}"] if out else []), family)
    return Case(title, operands, attrs, **draw(placement("b", "a")))


CASES = cases()

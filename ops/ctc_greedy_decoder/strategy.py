import numpy as np
from hypothesis import strategies as st

from common.core.case import Case
from common.explore.strategies import SIZES, ordinary, placement, tensors
from ops.ctc_greedy_decoder.cases import name

# No NaN: TensorFlow does not say which class wins then.
SCORES = {
    "": ordinary("float32"),  # few enough values to make ties common
    "minus_infinity": ordinary("float32") | st.just(-np.inf),
}


@st.composite
def cases(draw: st.DrawFn) -> Case:
    steps, batch, classes = shape = draw(st.tuples(*[SIZES.filter(bool)] * 3))
    dtype = draw(st.sampled_from(["float32", "float64"]))
    family = draw(st.sampled_from(["", *SCORES]))
    logits = draw(tensors(dtype, shape, SCORES[family]))
    if np.isinf(logits.max(axis=2)).any():
        family = "impossible_step"
    lengths = steps - draw(tensors("int32", (batch,), st.just(0) | st.integers(0, steps)))
    blank = draw(st.just(-1) | st.integers(-classes, classes - 1))
    merge, dense = draw(st.booleans()), draw(st.booleans())
    title = name(dtype, shape, merge, blank, dense, bool(min(lengths) < steps) and "padded", family)
    attrs = dict(merge=merge, blank=blank, dense=dense)
    operands = {"logits": logits, "lengths": lengths}
    return Case(title, operands, attrs, **draw(placement("lengths", "logits")))


CASES = cases()

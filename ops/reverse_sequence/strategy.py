from hypothesis import strategies as st

from common.core.case import Case
from common.explore.strategies import awkward, placement, shapes, tensors
from ops.reverse_sequence.cases import DTYPES, LENGTH_DTYPES, name


@st.composite
def cases(draw: st.DrawFn) -> Case:
    dtype, index = draw(st.sampled_from(DTYPES)), draw(st.sampled_from(LENGTH_DTYPES))
    family = draw(st.sampled_from(list(awkward(dtype))))
    shape = draw(shapes(2, 5))
    seq, batch = draw(st.permutations(range(len(shape))))[:2]
    operands = {
        "data": draw(tensors(dtype, shape, awkward(dtype)[family])),
        "lengths": draw(tensors(index, (shape[batch],), st.integers(0, shape[seq]))),
    }
    title, attrs = name(dtype, shape, seq, batch, index, family), dict(seq_dim=seq, batch_dim=batch)
    return Case(title, operands, attrs, **draw(placement("lengths", "data")))


CASES = cases()

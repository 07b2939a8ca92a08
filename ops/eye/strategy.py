from hypothesis import strategies as st

from common.core.case import Case
from common.explore.strategies import SIZES, shapes
from ops.eye.cases import DTYPES, case


@st.composite
def cases(draw: st.DrawFn) -> Case:
    way = draw(st.sampled_from(["extension", "extension", "plain", "matrix_diag"]))
    diag, rows = way == "matrix_diag", draw(SIZES)
    columns = None if diag else draw(st.none() | SIZES)
    batch = draw(st.none() | shapes(max_rank=2))
    feedable = {"rows": True, "columns": columns is not None, "batch": bool(batch) and not diag}
    fed = tuple(size for size, can in feedable.items() if can and draw(st.booleans()))
    dtype, alone = draw(st.sampled_from(("float32", *DTYPES))), draw(st.booleans())
    return case(rows, columns, batch, dtype, fed, alone, diag, extension=way == "extension")


CASES = cases()

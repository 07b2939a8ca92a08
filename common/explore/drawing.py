"""Drawing cases from an op's description, whose code may raise, exit or hang."""

import contextlib
import math
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import hypothesis
from hypothesis import strategies as st
from hypothesis.errors import HypothesisException, UnsatisfiedAssumption

from common.core.case import Case
from common.core.cell import Cell
from common.core.data import FLOATS
from common.core.errors import BuildError
from common.core.loading import blaming, located
from common.core.tensors import Shape
from common.describe import Op, Tensor
from common.describe.fields import InvalidChoicesError
from common.describe.tiers import AWKWARD
from common.targets import tflite_cases
from common.targets.package import Package

# Mostly small; sometimes empty, or just past a vector width. Shrinking leads to the first.
SIZES = st.sampled_from([1, 2, 3, 4, 5, 1, 2, 3, 4, 2, 3, 0, 9, 17, 33])
MAX_ELEMENTS = 5000


class _BrokenDraw(BaseException):
    """Not an Exception, which Hypothesis would shrink by running ever more cases."""


@contextlib.contextmanager
def guarded_cases(
    package: Package, cell: Cell, seconds: float
) -> Iterator[st.SearchStrategy[Case]]:
    """The package's cases. A fault in its cases.py leaves the block as a BuildError."""
    op, source = package.description, package.folder / "cases.py"
    if not isinstance(op, Op):
        raise BuildError(f"{source}: `explore` draws from a description. Define OP = Op(...).")

    @st.composite
    def guarded(draw: st.DrawFn) -> Case:
        try:
            with blaming(source, seconds), contextlib.suppress(UnsatisfiedAssumption):
                case = package.adopt(draw(cases(op, source)))
                if not cell.frontend.reads_tflite:
                    return case
                if files := tflite_cases.for_precision([case], cell.precision, package.folder):
                    return draw(st.sampled_from(files))
        except BuildError as error:
            raise _BrokenDraw(error) from None
        return hypothesis.reject()

    try:
        yield guarded()
    except _BrokenDraw as broken:
        raise BuildError(str(broken)) from None
    except HypothesisException as error:
        raise BuildError(located(error, source)) from None


@st.composite
def cases(draw: st.DrawFn, op: Op, source: Path) -> Case:
    """Any mix of the options that the tiers sweep, on any shape. The usual ones come up most."""
    tensor = op.recipe.tensor

    def mostly(usual: Any, *others: Any) -> Any:
        return draw(st.sampled_from([usual] * max(len(others), 1) + list(others)))

    choices = {name: draw(st.sampled_from(options)) for name, options in op.own_options.items()}
    dtype = mostly(*tensor.dtypes)
    everyday = op.everyday_values if dtype in FLOATS else ["ordinary", "ties"]
    choices |= {
        "dtype": dtype,
        "shape": draw(_shapes(tensor)),
        "values": mostly(*everyday, *AWKWARD.get(dtype, ()), *tensor.families),
        "const": mostly("usual", "rest", "none"),
        "shapes": mostly("static", "resized", "dynamic"),
        "only": mostly(None, *op.outputs),
    }
    try:
        case = op.case(**choices)
        first, *later = case.runs(draw(st.integers(0, 1000)))
    except InvalidChoicesError:
        hypothesis.reject()
    except Exception as error:
        raise BuildError(
            f"{located(error, source)}\n  while drawing {choices}\n"
            "  Mend the description. If TensorFlow refuses such a case, rule it out with `require`."
        ) from None
    return replace(case, operands=first, later=later)


def _shapes(tensor: Tensor) -> st.SearchStrategy[Shape]:
    """Of any rank that the op takes, or one that it lists, with some sizes changed."""
    if tensor.shapes:
        listed = st.sampled_from(tensor.shapes)
        return listed.flatmap(lambda shape: st.tuples(*(st.just(size) | SIZES for size in shape)))
    lowest, highest = tensor.rank
    shapes = st.lists(SIZES, min_size=lowest, max_size=highest).map(tuple)
    # A size of 0 counts as 1, because a later run of the case fills that axis.
    return shapes.filter(lambda shape: math.prod(filter(None, shape)) <= MAX_ELEMENTS)

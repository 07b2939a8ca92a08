"""The strategy of an op that has no strategy.py, from its description."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import hypothesis
from hypothesis import strategies as st

from common.core.case import Case
from common.core.data import FLOATS
from common.core.errors import BuildError
from common.core.loading import blame, load_name
from common.describe import Op, Tensor
from common.describe.fields import InvalidChoicesError
from common.describe.tiers import AWKWARD
from common.explore.strategies import SIZES, shapes
from common.targets.package import Package


def strategy_of(package: Package) -> tuple[Any, Path]:
    """The op's strategy, and the file that it comes from."""
    own = package.folder / "strategy.py"
    if isinstance(package.description, Op) and not own.is_file():
        source = package.folder / "cases.py"
        return cases(package.description, source), source
    return load_name(package.folder, "strategy", "CASES"), own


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
            f"{blame(error, source)}\n  while drawing {choices}\n"
            "  Mend the description. If TensorFlow refuses such a case, rule it out with `require`."
        ) from None
    return replace(case, operands=first, later=later)


def _shapes(tensor: Tensor) -> Any:
    """Where the op lists its shapes: one of those, with some sizes changed."""
    if not tensor.shapes:
        return shapes(*tensor.rank)
    listed = st.sampled_from(tensor.shapes)
    return listed.flatmap(lambda shape: st.tuples(*(st.just(size) | SIZES for size in shape)))

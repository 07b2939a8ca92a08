"""Drawing a case runs the op's own code, which may raise, exit or hang."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import hypothesis
from hypothesis import strategies as st
from hypothesis.errors import HypothesisException, UnsatisfiedAssumption

from common.core.case import Case
from common.core.errors import BuildError
from common.core.loading import blame, blaming
from common.targets.package import Package


class _BrokenDraw(BaseException):
    """Not an Exception, which Hypothesis would shrink by running ever more cases."""


@contextlib.contextmanager
def guarded(strategy: Any, package: Package, source: Path, seconds: float) -> Iterator[Any]:
    """A strategy of the same cases. A fault in `source`, their file, leaves as a BuildError."""

    @st.composite
    def cases(draw: st.DrawFn) -> Case:
        try:
            with blaming(source, seconds), contextlib.suppress(UnsatisfiedAssumption):
                return package.adopt(_checked(draw(strategy), source))
        except BuildError as error:
            raise _BrokenDraw(error) from None
        return hypothesis.reject()

    try:
        yield cases()
    except _BrokenDraw as broken:
        raise BuildError(str(broken)) from None
    except HypothesisException as error:
        raise BuildError(blame(error, source)) from None


def _checked(drawn: object, source: Path) -> Case:
    if not isinstance(drawn, Case):
        raise BuildError(f"{source}: CASES must draw a Case, not {type(drawn).__name__}.")
    drawn.content()  # its data may come from a function, which has not yet run
    return drawn

"""A case joined to its op's builder, so that TensorFlow can also answer it on altered data."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from common.core.case import Case
from common.core.errors import BuildError
from common.core.loading import blaming, load_name
from common.core.tensors import Array, Arrays
from common.engines.references.tf_graph import Builder, build_graph, run_graph


@dataclass(frozen=True)
class DrawnCase:
    folder: Path
    case: Case
    runs: list[Arrays]  # its operands, drawn
    builder: Builder | None = None  # in place of the folder's

    def build(self) -> tuple[Any, Arrays, list[str]]:
        builder, case = self.builder or load_name(self.folder, "builder", "build"), self.case
        first, *later = self.runs
        with blaming(self.folder / "builder.py"):
            return build_graph(
                builder, first, case.attrs, case.const, case.shapes, case.only, later
            )

    def altered(self, change: Callable[[Array], Array]) -> "DrawnCase":
        runs = [{name: change(array) for name, array in run.items()} for run in self.runs]
        return replace(self, runs=runs)

    def answer(self) -> Arrays | None:
        """None where TensorFlow refuses it, as it does a type that it has no kernel for."""
        try:
            return run_graph(*self.build())
        except BuildError:
            return None

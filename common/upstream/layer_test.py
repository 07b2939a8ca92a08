"""One call of upstream's `_test`: make a reference of its graph, and run that like any other."""

from collections.abc import Callable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

import pytest

from common.core.cell import Cell
from common.core.errors import BuildError, MachineError
from common.core.reference import Manifest, Reference
from common.core.tensors import dtype_name
from common.core.tolerance import Close
from common.core.verdict import Stage, unbuilt
from common.engines.pipeline import require_frontend
from common.testing import variables
from common.testing.harness import OUTCOME, Harness, conclude
from common.testing.judging import explain
from common.testing.selection import op_of

RUNNING: ContextVar[tuple[pytest.Item, Cell]] = ContextVar("the test that is running")


@dataclass(frozen=True)
class Question:
    model: Any  # a GraphDef or a tf.Graph
    eps: float | None
    input_names: Sequence[str] | None
    input_shapes: Sequence[Sequence[int]] | None


def check(question: Question, prepare: Callable[[Any], Any], cell: Cell, timeout: float) -> None:
    __tracebackhide__ = True
    item, run_cell = RUNNING.get()
    harness = Harness.of(item.config)
    stage: Stage = "convert"
    try:
        if cell.frontend != run_cell.frontend:
            _require(cell.frontend)
        variables.before_tensorflow()  # if the file's text did not give it away
        harness.pipeline.warm_up(cell)
        # Imported here, so that a file that never builds a graph does not wait for TensorFlow.
        from common.engines.tf_graph import needs_tokenizers, run_graph
        from common.engines.tf_source import source_of
        from common.upstream import graphs, inputs

        stage = "build"
        graph_def = graphs.definition(question.model)
        if graphs.only_placeholders(graph_def):
            pytest.skip("the graph holds nothing but placeholders, so there is nothing to compare")
        graph = graphs.load(graph_def)
        fed = inputs.feeds(graph, prepare, question.input_names, question.input_shapes)
        stage = "reference"
        expected = run_graph(graph, fed, graphs.outputs(graph), max(timeout, 60))
    except Exception as error:
        problem = explain(error, item.path)
        named = problem if item.path.name in problem else f"{item.path.name}: {problem}"
        verdict = unbuilt(item.nodeid, op_of(item.path), named, stage)
    else:
        names, shapes = question.input_names, question.input_shapes
        serialised = graph_def.SerializeToString()
        manifest = Manifest(
            id=item.nodeid,
            op=op_of(item.path),
            dtype=next(map(dtype_name, fed.values()), None),
            tensorflow=graphs.VERSION,
            tolerances=dict.fromkeys(expected, Close(question.eps and float(question.eps))),
            strings=needs_tokenizers(graph),
            input_names=[inputs.with_port(name) for name in names] if names else None,
            input_shapes=[inputs.dimensions(shape) for shape in shapes] if shapes else None,
            source=source_of(serialised, [*fed, *expected]),
        )
        reference = Reference(manifest, serialised, fed, expected)
        seconds = harness.settings.seconds(cell, timeout)
        item.stash[OUTCOME] = harness.pipeline.run(reference, cell, seconds)
        verdict = item.stash[OUTCOME].verdict
    conclude(item, verdict, run_cell)


def _require(frontend: str) -> None:
    """One test's own choice of frontend fails that test, and not the whole run."""
    try:
        require_frontend(frontend)
    except MachineError as error:
        raise BuildError(f"the test asks for the {frontend} frontend. {error}") from None

"""One call of upstream's `_test`: make a reference of its graph, and run that like any other."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import pytest

from common.core.cell import Cell
from common.core.errors import BuildError, MachineError
from common.core.frontend import NEW, Frontend
from common.core.reference import GRAPH, INPUTS, Manifest, Reference
from common.core.tensors import Arrays, dtype_name, load_arrays, save_arrays
from common.core.tolerance import Close
from common.core.verdict import Stage, Verdict, unbuilt
from common.engines.execution import IR
from common.engines.outcome import Outcome
from common.engines.runner import require_frontend
from common.testing import variables
from common.testing.harness import OUTCOME, Harness, conclude
from common.testing.judging import explain
from common.testing.selection import op_of
from common.upstream import onednn, order

RUNNING: ContextVar[tuple[pytest.Item, Cell]] = ContextVar("the test that is running")


@dataclass(frozen=True)
class LayerCall:
    model: Any  # a GraphDef or a tf.Graph, or else a Keras model
    eps: float | None
    input_names: Sequence[str] | None
    input_shapes: Sequence[Sequence[int]] | None
    output_names: Sequence[str] | None


class LayerTestBase:
    """Keeps nothing on `self`: the tests use any name there."""

    _layercheck_frontend = NEW  # for a run that names none

    @pytest.fixture(autouse=True)
    def _layercheck(self, request: pytest.FixtureRequest, layercheck_cell: Cell) -> Iterator[None]:
        own = self._layercheck_frontend
        if own.reads_tflite != layercheck_cell.frontend.reads_tflite:
            pytest.skip(f"it cannot run in {layercheck_cell.name}. Use --frontend {own}")
        token = RUNNING.set((request.node, layercheck_cell))
        yield
        RUNNING.reset(token)


def whole_numbers(shapes: dict[str, Any], low: int = -10, high: int = 10) -> dict[str, Any]:
    """The data of a test that prepares none."""
    for name, shape in shapes.items():
        if -1 in shape:
            raise ValueError(f"{name} has a dynamic shape, so the test needs a _prepare_input")
    generator = np.random.default_rng(0)
    return {name: generator.integers(low, high, shape) for name, shape in shapes.items()}


def check(question: LayerCall, prepare: Callable[[Any], Any], cell: Cell, timeout: float) -> None:
    __tracebackhide__ = True
    item, run_cell = RUNNING.get()
    harness = Harness.of(item.config)
    stage: Stage = "convert"
    try:
        if cell.frontend != run_cell.frontend:
            _require(cell.frontend)
        variables.before_tensorflow()  # if the file's text did not give it away
        harness.pipeline.openvino.warm_up(cell)
        # Imported here, so that a file that never builds a graph does not wait for TensorFlow.
        from common.engines.references.tf_graph import needs_tokenizers
        from common.engines.references.tf_source import source_of
        from common.upstream import graphs, inputs

        stage = "build"
        graph_def = graphs.definition(question.model)
        if graphs.only_placeholders(graph_def):
            pytest.skip("the graph holds nothing but placeholders, so there is nothing to compare")
        graph = graphs.load(graph_def)
        fed = inputs.feeds(graph, prepare, question.input_names, question.input_shapes)
        stage = "reference"
        expected, with_onednn = _expected(item.config, graph, fed, max(timeout, 60))
    except Exception as error:
        verdict = faulty_test(item, error, stage)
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
            source=None if with_onednn else source_of(serialised, [*fed, *expected]),
        )
        reference = Reference(manifest, serialised, fed, expected)
        seconds = harness.settings.seconds(cell, timeout)
        verdict = settle(item, harness.pipeline.run(reference, cell, seconds), question)
        verdict = noted(verdict, onednn.NOTE) if with_onednn else verdict
    conclude(item, verdict, run_cell)


def faulty_test(item: pytest.Item, error: Exception, stage: Stage) -> Verdict:
    problem = explain(error, item.path)
    named = problem if item.path.name in problem else f"{item.path.name}: {problem}"
    return unbuilt(item.nodeid, op_of(item.path), named, stage)


def settle(item: pytest.Item, outcome: Outcome, question: LayerCall) -> Verdict:
    """Checks the order once the values agree. A wrong one leaves no folder: it needs no data."""
    if outcome.verdict.status == "passed":
        wrong = order.findings(outcome.folder / IR, question.input_names, question.output_names)
        if wrong:
            return outcome.with_findings(wrong).verdict
    item.stash[OUTCOME] = outcome
    return outcome.verdict


def noted(verdict: Verdict, note: str) -> Verdict:
    return msgspec.structs.replace(verdict, warnings=(*verdict.warnings, note))


def _expected(
    config: pytest.Config, graph: Any, fed: Arrays, timeout: float
) -> tuple[Arrays, bool]:
    """TensorFlow's outputs, and whether they took oneDNN."""
    from common.engines.references.tf_graph import run_graph, serialise
    from common.upstream import graphs

    try:
        return run_graph(graph, fed, graphs.outputs(graph), timeout), False
    except BuildError as error:
        if not onednn.could_help(error):
            raise
    with tempfile.TemporaryDirectory(dir=Harness.of(config).pipeline.scratch) as folder:
        Path(folder, GRAPH).write_bytes(serialise(graph))
        save_arrays(Path(folder, INPUTS), fed)
        onednn.ask(config, graphs.AnswerGraph(folder))
        return load_arrays(Path(folder, graphs.ANSWERS)), True


def _require(frontend: Frontend) -> None:
    """One test's own choice of frontend fails that test, and not the whole run."""
    try:
        require_frontend(frontend)
    except MachineError as error:
        raise BuildError(f"the test asks for the {frontend} frontend. {error}") from None

"""One call of a Keras layer test's `_test`: the model is saved, and converted from there."""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np
import pytest

from common.core.cell import Cell
from common.core.errors import BuildError, UsageError
from common.core.reference import Reference
from common.core.tensors import as_tensor, load_arrays, save_arrays
from common.core.tolerance import Close
from common.core.verdict import Verdict, unbuilt
from common.engines.execution import Execution
from common.engines.protocol import Job
from common.engines.runner import NO_TOKENIZERS
from common.judge.compare import compare
from common.judge.elements import Expectation
from common.model.protocol import (
    EXPECTED,
    INPUTS,
    Cut,
    Load,
    Model,
    Subject,
)
from common.model.source import ModelFile
from common.testing import variables
from common.testing.harness import Harness, conclude
from common.testing.judging import explain
from common.testing.selection import op_of
from common.upstream import keras2, near_ties, onednn, order
from common.upstream.layer_test import RUNNING, LayerCall, noted, settle

T = TypeVar("T")


def check(question: LayerCall, prepare: Callable[[Any], Any], cell: Cell, timeout: float) -> None:
    __tracebackhide__ = True
    item, run_cell = RUNNING.get()
    variables.before_tensorflow()
    with tempfile.TemporaryDirectory(dir=Harness.of(item.config).pipeline.scratch) as scratch:
        try:
            told = _told(question)
            # A size that neither the model nor the test fixes is 1.
            given = prepare({name: [abs(size) for size in shape] for name, shape in told.items()})
            question = _with_numbered_outputs(question)
            model, with_onednn = _load(item.config, _save(question.model, given, Path(scratch)))
        except Exception as error:
            problem = f"{item.path.name}: {explain(error, item.path)}"
            verdict = unbuilt(item.nodeid, op_of(item.path), problem)
        else:
            ports = {port.name: port for port in model.inputs}
            inputs = [msgspec.structs.replace(ports[n], shape=shape) for n, shape in told.items()]
            model = msgspec.structs.replace(model, inputs=inputs)
            seconds = Harness.of(item.config).settings.seconds(cell, timeout)
            saved = _SavedTest(item, question, model, with_onednn, cell, seconds)
            verdict = saved.verdict(Path(scratch))
            verdict = noted(verdict, onednn.NOTE) if with_onednn else verdict
    verdict = noted(verdict, keras2.NOTE) if keras2.IN_USE in item.stash else verdict
    conclude(item, verdict, run_cell)


def _told(question: LayerCall) -> dict[str, tuple[int, ...]]:
    """Each input's shape for the converter, in the test's order. An unknown size is -1."""
    declared = {x.name: x.shape for x in question.model.inputs}
    names = [name.removesuffix(":0") for name in question.input_names or declared]
    if strangers := [name for name in names if name not in declared]:
        raise BuildError(f"input_names has {strangers}, but the model takes {list(declared)}.")
    shapes = {name: declared[name] for name in (*names, *declared)}
    shapes.update(zip(names, question.input_shapes or (), strict=False))
    return {n: tuple(-1 if size is None else int(size) for size in shapes[n]) for n in shapes}


def _with_numbered_outputs(question: LayerCall) -> LayerCall:
    """A signature sorts its outputs by name, so these are numbered as in Keras's own export."""
    import tensorflow as tf

    model = question.model
    if not question.output_names or len(model.outputs) < 2 or isinstance(model.output, dict):
        return question
    numbered = {f"output_{place}": output for place, output in enumerate(model.outputs)}
    renamed = dict(zip(model.output_names, numbered, strict=True))
    names = [renamed.get(name, name) for name in question.output_names]
    return replace(question, model=tf.keras.Model(model.input, numbered), output_names=names)


def _save(keras_model: Any, given: dict[str, Any], folder: Path) -> Load:
    # Imported here, so that a file that never builds a model does not wait for TensorFlow.
    import tensorflow as tf

    from common.model import tf_keras

    values = {name.removesuffix(":0"): value for name, value in given.items()}
    dtypes = {x.name: tf.as_dtype(x.dtype).name for x in keras_model.inputs}
    inputs = {
        name: as_tensor(np.asarray(values[name], None if dtype == "string" else dtype))
        for name, dtype in dtypes.items()
    }
    if isinstance(keras_model, tf.Module):  # Keras 2's, whose own export keeps the inputs' names
        named = isinstance(keras_model.output, dict)
        flat = keras_model.output if named else keras_model.outputs  # it refuses a nested list
        tf.keras.Model(keras_model.input, flat).export(str(folder / "saved"))
    else:
        tf_keras.save(keras_model, folder / "saved")
    save_arrays(folder / INPUTS, inputs)
    source, data = ModelFile("SavedModel", str(folder / "saved")), [str(folder / INPUTS)]
    shapes = {name: value.shape for name, value in inputs.items()}
    return Load(
        source, str(folder), None, data, shapes, 0, trust=True, whole_object=False, more_calls=False
    )


def _load(config: pytest.Config, job: Load) -> tuple[Model, bool]:
    """The model with TensorFlow's outputs, and whether they took oneDNN."""
    try:
        return job.run(), False
    except UsageError as error:
        if not onednn.could_help(error):
            raise
    return onednn.ask(config, job), True


@dataclass(frozen=True)
class _SavedTest:
    """A test whose model is saved, and has TensorFlow's outputs."""

    item: pytest.Item
    question: LayerCall
    model: Model
    with_onednn: bool
    cell: Cell
    seconds: float

    def verdict(self, folder: Path) -> Verdict:
        item, question, model = self.item, self.question, self.model
        openvino = Harness.of(item.config).pipeline.openvino
        verdict = Verdict(item.nodeid, op_of(item.path), "skipped", message=NO_TOKENIZERS)
        if openvino.lacks_tokenizers(model.strings, self.cell):
            return verdict
        program = model.program(with_shapes=bool(question.input_names or question.input_shapes))
        calls = [Path(model.samples[0], INPUTS)]
        execution = openvino.execute(program, calls, self.cell, folder, self.seconds)
        verdict = self._compared(verdict, execution)
        if verdict.findings:
            return self._replayable(folder / "frozen") or verdict
        wrong = order.findings(execution.ir, question.input_names, question.output_names)
        return verdict.with_findings(wrong)

    @property
    def _rule(self) -> Close:
        return Close(self.question.eps and float(self.question.eps))

    def _ask(self, job: Job[T]) -> T:
        return onednn.ask(self.item.config, job, self.with_onednn)

    def _compared(self, verdict: Verdict, execution: Execution) -> Verdict:
        if execution.failure:
            return verdict.with_findings([execution.failure])
        assert execution.arithmetic is not None
        expected = load_arrays(Path(self.model.samples[0], EXPECTED))
        expectations = {name: Expectation(name, x, self._rule) for name, x in expected.items()}
        found = compare(expectations, execution.outputs(0), execution.arithmetic)
        wrong = {finding.output for finding in found.findings if finding.check == "values"}
        if flips := near_ties.flipped(self._ask, self.model, execution, wrong):
            verdict = noted(verdict, f"{sum(flips.values())} {near_ties.NOTE}")
            found.findings = [finding for finding in found.findings if finding.output not in flips]
        return found.verdict(verdict, execution.arithmetic)

    def _replayable(self, folder: Path) -> Verdict | None:
        """The failure of the model frozen into one graph, since its folder holds no SavedModel."""
        item, model = self.item, self.model
        if model.outline is None:
            return None
        nodes = tuple(node.name for node in model.outline.nodes)
        subject = Subject(model.outline.folder, model.samples[0], nodes)
        if not self._ask(Cut(subject, str(folder), model.strings)):
            return None
        frozen = Reference.load(folder)
        manifest = msgspec.structs.replace(
            frozen.manifest,
            id=item.nodeid,
            op=op_of(item.path),
            tolerances=dict.fromkeys(frozen.expected, self._rule),
            source=None if self.with_onednn else frozen.manifest.source,  # its script has no oneDNN
        )
        pipeline = Harness.of(item.config).pipeline
        outcome = pipeline.run(replace(frozen, manifest=manifest), self.cell, self.seconds)
        return settle(item, outcome, self.question) if outcome.verdict.findings else None

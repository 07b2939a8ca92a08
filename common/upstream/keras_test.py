"""One call of a Keras layer test's `_test`: the model is saved, and converted from there."""

import tempfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import pytest

from common.core.cell import Cell
from common.core.errors import BuildError, UsageError
from common.core.reference import Manifest, Reference
from common.core.tensors import as_tensor, load_arrays, save_arrays
from common.core.tolerance import Close
from common.core.verdict import Verdict, unbuilt
from common.engines.outcome import Outcome
from common.engines.pipeline import NO_TOKENIZERS
from common.engines.worker import StageFailedError, Worker
from common.model.engines import INFER, openvino_worker
from common.model.protocol import (
    EXPECTED,
    INPUTS,
    Cut,
    Infer,
    Inferred,
    Load,
    Model,
    Subject,
    variant,
)
from common.model.source import ModelFile
from common.testing import variables
from common.testing.harness import Harness, conclude
from common.testing.judging import explain
from common.testing.selection import op_of
from common.upstream import keras2, near_ties, onednn
from common.upstream.layer_test import RUNNING, LayerCall, noted, settle

_WORKERS = pytest.StashKey[dict[tuple[object, bool], Worker]]()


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
            named = bool(question.input_names or question.input_shapes)
            request = Infer(model, cell, None, named, scratch)
            verdict = _judge(item, request, question, timeout, with_onednn)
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
    return Load(source, str(folder), None, data, shapes, 0, trust=True, legacy=False)


def _load(config: pytest.Config, request: Load) -> tuple[Model, bool]:
    """The model with TensorFlow's outputs, and whether they took oneDNN."""
    from common.model import tf_model

    try:
        return tf_model.load(request), False
    except UsageError as error:
        if not onednn.could_help(error):
            raise
    return onednn.call(config, "common.model.tf_model:load", request, Model), True


def _judge(
    item: pytest.Item, request: Infer, question: LayerCall, timeout: float, with_onednn: bool
) -> Verdict:
    harness, model, cell = Harness.of(item.config), request.model, request.cell
    environment, folder = harness.pipeline.machine(cell).environment, Path(request.folder)
    verdict = Verdict(item.nodeid, op_of(item.path), "skipped", message=NO_TOKENIZERS)
    if model.strings and cell.frontend.extensible and environment.tokenizers is None:
        return verdict
    expected = load_arrays(Path(model.samples[0], EXPECTED))
    rule = Close(question.eps and float(question.eps))
    manifest = Manifest(
        id=verdict.id,
        op=verdict.op,
        tensorflow=model.tensorflow,
        tolerances=dict.fromkeys(expected, rule),
        strings=model.strings,
    )
    reference = Reference(manifest, b"", {}, expected)
    outcome = Outcome(verdict, reference, cell, environment, {}, None, folder, None)
    seconds = harness.settings.seconds(cell, timeout)
    try:
        used = _worker(item.config, request).call(INFER, request, Inferred, "convert", seconds).used
    except StageFailedError as failure:
        outcome = outcome.with_findings([failure.finding])
    else:
        actual = load_arrays(variant(folder, "actual", 0))
        outcome = replace(outcome, arithmetic=used).answered(actual, None)
        outcome = near_ties.accept(item.config, outcome, model, with_onednn)
    if not outcome.verdict.findings:
        return settle(item, outcome, question)
    if _freeze(item.config, model, folder / "frozen", with_onednn):
        frozen = _judged_like(Reference.load(folder / "frozen"), manifest, rule, with_onednn)
        replayable = harness.pipeline.run(frozen, cell, seconds)
        if replayable.verdict.findings:  # a failure's folder holds a graph, and no SavedModel
            return settle(item, replayable, question)
    return outcome.verdict


def _freeze(config: pytest.Config, model: Model, folder: Path, with_onednn: bool) -> bool:
    """Saves the model as one graph with its data, if it can be."""
    from common.model import tf_pieces

    if model.outline is None:
        return False
    nodes = tuple(node.name for node in model.outline.nodes)
    request = Cut(
        Subject(model.outline.folder, model.samples[0], nodes), str(folder), model.strings
    )
    if with_onednn:
        return bool(onednn.call(config, "common.model.tf_pieces:cut", request, object))
    return bool(tf_pieces.cut(request))


def _judged_like(frozen: Reference, like: Manifest, rule: Close, with_onednn: bool) -> Reference:
    source = None if with_onednn else frozen.manifest.source  # its script turns oneDNN off
    tolerances = dict.fromkeys(frozen.expected, rule)
    manifest = msgspec.structs.replace(like, tolerances=tolerances, source=source)
    return replace(frozen, manifest=manifest)


def _worker(config: pytest.Config, request: Infer) -> Worker:
    workers = config.stash.setdefault(_WORKERS, {})
    key = request.cell.frontend, request.model.strings
    if key not in workers:
        log = Harness.of(config).pipeline.scratch / f"keras-{len(workers)}.log"
        workers[key] = openvino_worker(log, request.cell, request.model.strings)
        config.add_cleanup(workers[key].close)
    return workers[key]

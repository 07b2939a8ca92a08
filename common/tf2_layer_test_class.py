"""The base class of upstream's Keras layer tests: the model is saved, and converted from there."""

import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import pytest

from common.core.cell import Cell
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
from common.model.source import Source
from common.testing import variables
from common.testing.harness import OUTCOME, Harness, conclude
from common.testing.judging import explain
from common.testing.selection import op_of
from common.tf_layer_test_class import CommonTFLayerTest
from common.upstream.layer_test import RUNNING

_WORKERS = pytest.StashKey[dict[tuple[str, bool], Worker]]()


class CommonTF2LayerTest(CommonTFLayerTest):
    def _test(
        self,
        framework_model: Any,
        ref_net: object,
        ie_device: str,
        precision: str,
        *_: object,
        use_legacy_frontend: bool | None = None,
        use_new_frontend: bool | None = None,
        custom_eps: float | None = None,
        kwargs_to_prepare_input: object = None,
        infer_timeout: float = 60,
        input_names: Sequence[str] | None = None,
        input_shapes: Sequence[Sequence[int]] | None = None,
        **ignored: object,
    ) -> None:
        __tracebackhide__ = True
        item, run_cell = RUNNING.get()
        if use_legacy_frontend is None and use_new_frontend is not None:
            use_legacy_frontend = not use_new_frontend
        frontend = {True: "legacy", False: "new", None: None}[use_legacy_frontend]
        cell = Cell.parse(ie_device, precision, frontend, run_cell)
        extra = [kwargs_to_prepare_input] if kwargs_to_prepare_input else []
        variables.before_tensorflow()
        with tempfile.TemporaryDirectory(dir=Harness.of(item.config).pipeline.scratch) as scratch:
            try:
                shapes = _shapes(framework_model, input_names, input_shapes)
                given = self._prepare_input(shapes, *extra)
                model = _record(framework_model, given, Path(scratch))
            except Exception as error:
                problem = f"{item.path.name}: {explain(error, item.path)}"
                verdict = unbuilt(item.nodeid, op_of(item.path), problem)
            else:
                request = Infer(model, cell, None, bool(input_shapes), scratch)
                rule = Close(custom_eps and float(custom_eps))
                verdict = _judge(item, request, rule, infer_timeout)
        conclude(item, verdict, run_cell)


def _shapes(
    model: Any, names: Sequence[str] | None, shapes: Sequence[Sequence[int]] | None
) -> dict[str, list[int]]:
    """A size that neither the model nor the test fixes is 1."""
    known = {x.name: list(x.shape) for x in model.inputs}
    known.update(zip(names or list(known), map(list, shapes or ()), strict=False))
    return {
        x.name: [1 if size is None or size < 0 else size for size in known[x.name]]
        for x in model.inputs
    }


def _record(keras_model: Any, given: dict[str, Any], folder: Path) -> Model:
    # Imported here, so that a file that never builds a model does not wait for TensorFlow.
    from common.model import tf_keras, tf_model

    values = {name.removesuffix(":0"): value for name, value in given.items()}
    inputs = {
        x.name: as_tensor(np.asarray(values[x.name], None if x.dtype == "string" else x.dtype))
        for x in keras_model.inputs
    }
    tf_keras.save(keras_model, folder / "saved")
    save_arrays(folder / INPUTS, inputs)
    source, data = Source("SavedModel", str(folder / "saved")), [str(folder / INPUTS)]
    shapes = {name: value.shape for name, value in inputs.items()}
    return tf_model.load(Load(source, str(folder), None, data, shapes, 0, trust=True, legacy=False))


def _judge(item: pytest.Item, request: Infer, rule: Close, timeout: float) -> Verdict:
    harness, model, cell = Harness.of(item.config), request.model, request.cell
    environment, folder = harness.pipeline.machine(cell).environment, Path(request.folder)
    verdict = Verdict(item.nodeid, op_of(item.path), "skipped", message=NO_TOKENIZERS)
    if model.strings and cell.frontend == "new" and environment.tokenizers is None:
        return verdict
    expected = load_arrays(Path(model.samples[0], EXPECTED))
    manifest = Manifest(
        id=verdict.id,
        op=verdict.op,
        tensorflow=model.tensorflow,
        tolerances=dict.fromkeys(expected, rule),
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
    if outcome.verdict.findings and (frozen := _frozen(model, manifest, rule, folder)):
        replayable = harness.pipeline.run(frozen, cell, seconds)
        if replayable.verdict.findings:  # a failure's folder holds a graph, and no SavedModel
            item.stash[OUTCOME] = outcome = replayable
    return outcome.verdict


def _frozen(model: Model, like: Manifest, rule: Close, folder: Path) -> Reference | None:
    from common.model import tf_pieces

    if model.outline is None:
        return None
    nodes = tuple(node.name for node in model.outline.nodes)
    subject = Subject(model.outline.folder, model.samples[0], nodes)
    if not tf_pieces.cut(Cut(subject, str(folder / "frozen"), model.strings)):
        return None
    reference = Reference.load(folder / "frozen")
    tolerances = dict.fromkeys(reference.expected, rule)
    manifest = msgspec.structs.replace(
        like, tolerances=tolerances, strings=model.strings, source=reference.manifest.source
    )
    return replace(reference, manifest=manifest)


def _worker(config: pytest.Config, request: Infer) -> Worker:
    workers = config.stash.setdefault(_WORKERS, {})
    key = request.cell.frontend, request.model.strings
    if key not in workers:
        log = Harness.of(config).pipeline.scratch / f"keras-{len(workers)}.log"
        workers[key] = openvino_worker(log, request.cell, request.model.strings)
        config.add_cleanup(workers[key].close)
    return workers[key]

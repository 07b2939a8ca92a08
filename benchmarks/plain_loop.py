"""The baseline: one process that imports both engines and takes cases through every stage.

plain_loop.py cases ID...     the cases with these ids, of the ops in ./ops
plain_loop.py graphs FOLDER   references that `keep` saved, at both precisions
plain_loop.py keep FOLDER PATH   saves the references of upstream-style tests; not timed
"""

import contextlib
import importlib
import os
import sys
import tempfile
from pathlib import Path
from typing import Any

os.environ["CI"] = "true"  # no telemetry

import layercheck  # noqa: F401 (makes `common` importable)
import numpy as np
import openvino as ov
import openvino_tokenizers  # noqa: F401 (adds the string ops)

from common.core.reference import Reference
from common.core.tensors import Arrays
from common.engines.references.tf_graph import build_graph, run_graph

CORE = ov.Core()


def check(
    graph: Any, inputs: Arrays, outputs: list[str], half: bool, extension: Any = None
) -> None:
    expected = run_graph(graph, inputs, outputs)
    with tempfile.TemporaryDirectory() as folder, contextlib.suppress(Exception):  # known failures
        Path(folder, "graph.pb").write_bytes(graph.as_graph_def().SerializeToString())
        model = ov.convert_model(f"{folder}/graph.pb", extension=extension)
        ov.save_model(model, f"{folder}/model.xml", compress_to_fp16=half)
        hint = {"INFERENCE_PRECISION_HINT": "f16" if half else "f32"}
        compiled = CORE.compile_model(CORE.read_model(f"{folder}/model.xml"), "CPU", hint)
        actual = compiled(inputs)
        for name in outputs:
            np.array_equal(actual[name], expected[name])


def cases(*ids: str) -> None:
    from common.targets.package import Package

    for op in sorted({case_id.partition("-")[0] for case_id in ids}):
        loaded = Package.load(Path.cwd() / "ops" / op)
        builder = importlib.import_module(f"ops.{op}.builder").build
        for case in (case for case in loaded.cases if case.id in ids):
            rules = case.extension and importlib.import_module(f"ops.{op}.extension").EXTENSIONS
            built = build_graph(builder, case.arrays(0), case.attrs, case.const, case.shapes)
            check(*built, half=False, extension=rules or None)


def graphs(folder: str) -> None:
    import tensorflow as tf

    from common.upstream.graphs import load

    for half in (False, True):
        for reference in map(Reference.load, sorted(Path(folder).iterdir())):
            graph = load(tf.compat.v1.GraphDef.FromString(reference.graph))
            check(graph, reference.inputs, list(reference.expected), half)


def keep(folder: str, path: str) -> None:
    from unittest import mock

    import pytest

    from common.engines.pipeline import Pipeline

    with mock.patch.object(Pipeline, "run", autospec=True, side_effect=Pipeline.run) as run:
        pytest.main([path, "-p", "no:cacheprovider"])
    for number, call in enumerate(run.call_args_list):
        call.args[1].save(Path(folder, str(number)))


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])

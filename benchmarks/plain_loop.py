"""The baselines of speed.py: the engines' own calls, with no harness around them.

plain_loop.py openvino CACHE RESULTS   prints OpenVINO's processor seconds for each cached graph
plain_loop.py keep FOLDER PATH         saves the references of upstream-style tests; not timed
plain_loop.py both FOLDER              takes those through both engines, at both precisions
"""

import contextlib
import functools
import importlib
import json
import multiprocessing
import os
import signal
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path
from typing import Any

os.environ["CI"] = "true"  # no telemetry

import layercheck  # noqa: F401 (makes `common` importable)
import numpy as np
import openvino as ov

from common.core.reference import GRAPH, INPUTS, MANIFEST, Reference
from common.core.tensors import Arrays, load_arrays, split_runs
from common.engines.ov_tensors import to_array, to_tensor
from common.repairs import store
from common.targets.cache import Cache

HANG_SECONDS = 60
core = functools.cache(ov.Core)


def calls(graph: Path, runs: Sequence[Arrays], half: bool) -> list[Any]:
    """Converts, saves, reads, compiles and infers. Gives the output tensors, if it gets so far."""
    with tempfile.TemporaryDirectory() as folder, contextlib.suppress(Exception):  # known failures
        ov.save_model(ov.convert_model(str(graph)), f"{folder}/model.xml", compress_to_fp16=half)
        hint = {"INFERENCE_PRECISION_HINT": "f16" if half else "f32"}
        compiled = core().compile_model(core().read_model(f"{folder}/model.xml"), "CPU", hint)
        request = compiled.create_infer_request()
        for inputs in runs:
            for port in compiled.inputs:
                (name,) = port.names & inputs.keys()
                request.set_tensor(port, to_tensor(inputs[name], port.element_type))
            request.infer(share_outputs=True)
        return list(request.output_tensors)
    return []


def openvino(cache: str, results: str) -> None:
    """Prints the seconds for each case, with those of its repaired graphs.

    It leaves out the cases that crash or hang, and those that need an extension.
    """
    cases = json.loads(Path(results).read_bytes())["cases"]
    stopped = {c["id"] for c in cases for f in c["findings"] if f["check"] in ("crash", "timeout")}
    wanted = {case["id"] for case in cases if case["status"] != "skipped"} - stopped
    repaired = _repaired_graphs(cache)
    jobs: dict[bool, list[list[Path]]] = {False: [], True: []}
    for path in sorted(Path(cache).glob(f"*/references/*/*/{MANIFEST}")):
        about = json.loads(path.read_bytes())
        if about["id"] in wanted and not about["extension"]:
            files = [path.with_name(INPUTS), path.with_name(GRAPH), *repaired[about["id"]]]
            jobs[about["strings"]].append(files)
    seconds = list(_time_each(jobs[False]))
    importlib.import_module("openvino_tokenizers")  # last, since it changes other conversions
    print(statistics.mean([*seconds, *_time_each(jobs[True])]))


def _repaired_graphs(folder: str) -> dict[str, list[Path]]:
    """Writes out those that the run made, and lists them by case."""
    cache, found = Cache(folder), defaultdict(list)
    for entry in sorted(Path(folder).glob(f"*/{store.KIND}/*")):
        made = cache.read(store.KIND, entry.name, store.RepairedGraph)
        if made and made.rewritten.made:
            found[made.case_id].append(Path(f"{entry.name}.pb"))
            found[made.case_id][-1].write_bytes(made.graph)
    return found


def _time_each(jobs: Sequence[list[Path]]) -> Iterator[float]:
    """In a fork, since a known failure may damage the heap and end a later case."""
    left = iter(jobs)
    while True:
        forks = ProcessPoolExecutor(1, multiprocessing.get_context("fork"))
        with forks, contextlib.suppress(BrokenProcessPool):
            for files in left:
                yield forks.submit(_time, *files).result()
            return


def _time(inputs: Path, *graphs: Path) -> float:
    signal.alarm(HANG_SECONDS)
    runs = split_runs(load_arrays(inputs))
    started = time.process_time()
    for graph in graphs:
        calls(graph, runs, half=False)
    return time.process_time() - started


def both(folder: str) -> None:
    import openvino_tokenizers  # noqa: F401 (adds the string ops)
    import tensorflow as tf

    from common.engines.references.tf_graph import run_graph
    from common.upstream.graphs import load

    for half in (False, True):
        for saved in sorted(Path(folder).iterdir()):
            reference = Reference.load(saved)
            graph = load(tf.compat.v1.GraphDef.FromString(reference.graph))
            expected = run_graph(graph, reference.inputs, list(reference.expected))
            actual = calls(saved / GRAPH, [reference.inputs], half)
            for tensor, answer in zip(actual, expected.values(), strict=False):
                np.array_equal(to_array(tensor), answer)


def keep(folder: str, path: str) -> None:
    from unittest import mock

    import pytest

    from common.engines.pipeline import Pipeline

    with mock.patch.object(Pipeline, "run", autospec=True, side_effect=Pipeline.run) as run:
        pytest.main([path, "-p", "no:cacheprovider"])
    for number, call in enumerate(run.call_args_list):
        call.args[1].save(Path(folder, str(number)))


if __name__ == "__main__":
    loops: dict[str, Any] = {loop.__name__: loop for loop in (openvino, keep, both)}
    if not sys.argv[1:] or sys.argv[1] not in loops:
        sys.exit(__doc__)
    loops[sys.argv[1]](*sys.argv[2:])

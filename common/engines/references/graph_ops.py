"""Which TensorFlow ops a package's graphs hold. That is more than its BUILD.toml lists."""

import contextlib
import tempfile
from collections.abc import Sequence
from pathlib import Path

import msgspec

from common.engines.worker import STARTUP_SECONDS, StageFailedError, tensorflow_worker
from common.targets import keys
from common.targets.cache import Cache
from common.targets.workspace import Target


def holding(targets: Sequence[Target], ops: set[str], tier: str, cache: Cache) -> list[Target]:
    """Those with one of these ops in a graph of this tier, and those of which none can tell."""
    shared, found = keys.digest(keys.harness(), keys.tensorflow_side(cache), tier), []
    with tempfile.TemporaryDirectory() as scratch:
        worker = tensorflow_worker(Path(scratch, "log"), ["common.engines.references.tf_case"])
        with contextlib.closing(worker):
            for target in targets:
                key = keys.digest(shared, keys.verdict_sources(target))
                held = cache.read("graph-ops", key, list[str])
                # A test that is written by hand may make cases of its own.
                if held is None and not any(target.folder.glob("test_*.py")):
                    with contextlib.suppress(StageFailedError):  # its tests will say why
                        job = ListOps(str(target.folder), tier)
                        held = worker.do(job, "build", STARTUP_SECONDS)
                        cache.write("graph-ops", key, held)
                if held is None or not ops.isdisjoint(held):
                    found.append(target)
    return found


class ListOps(msgspec.Struct):
    folder: str
    tier: str

    def run(self) -> list[str]:
        from common.engines.references.tf_case import DrawnCase
        from common.targets.package import Package

        folder, ops = Path(self.folder), set()
        for case in Package.load(folder).cases:
            if self.tier in ("nightly", case.tier):
                graph = DrawnCase(folder, case, case.runs(0)).build()[0].as_graph_def()
                ops |= {node.op for node in graph.node}
                for function in graph.library.function:  # OpenVINO makes nodes of its arguments
                    ops |= {"input_arg", "output_arg", *(node.op for node in function.node_def)}
        return sorted(ops)

"""Inside pytest: check a workload's answer, then time it on one engine."""

import functools
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec
import pytest

from common.bench import engines, timing
from common.bench.workload import Workload
from common.core import known
from common.core.compare import compare
from common.core.measurement import Measurement
from common.core.verdict import Verdict
from common.engines.tf_record import make_reference
from common.targets.keys import usable_cores
from common.targets.workspace import load_targets
from common.testing.harness import Harness

BLOCKS = {"openvino": 12, "tensorflow": 5, "numpy": 5}


@dataclass(frozen=True)
class _Prepared:
    measurement: Measurement
    openvino: engines.OpenVino | None = None
    calls: dict[str, engines.Call] | None = None  # of the other engines


def measure(item: pytest.Item, benchmark: Any, workload: Workload, engine: str) -> None:
    harness = Harness.of(item.config)
    prepared = _prepare(harness, item.path.parent, workload)
    found, openvino, calls = prepared.measurement, prepared.openvino, prepared.calls
    if openvino and calls:
        benchmark.group = found.id
        benchmark.extra_info.update(engine=engine, work=found.work, unit=found.unit)
        if engine == "openvino":
            control = calls["tensorflow"]
            took = timing.time_blocks(benchmark, openvino.new_call, BLOCKS[engine], control)
        else:
            took = timing.time_blocks(benchmark, lambda: calls[engine], BLOCKS[engine])
        found = msgspec.structs.replace(found, timings={engine: took} if took else {})
    if harness.settings.bench_log:
        with Path(harness.settings.bench_log).open("ab") as log:
            log.write(msgspec.json.encode((item.nodeid, found)) + b"\n")
    if found.problem:
        (pytest.fail if found.failed else pytest.xfail)(found.problem)


@functools.lru_cache(maxsize=1)
def _prepare(harness: Harness, folder: Path, workload: Workload) -> _Prepared:
    settings, case = harness.settings, replace(workload.case, op=folder.name)
    cell, threads = settings.cells[0], settings.threads or usable_cores()
    engines.limit_threads(threads)
    operands = case.arrays(settings.seed)
    reference = make_reference(folder, replace(case, operands=operands))
    about = Measurement(
        case.id,
        case.op,
        workload.work,
        workload.unit,
        workload.series,
        reference=reference.digest(),
    )
    # First in a worker, where a crash or a hang costs this workload alone.
    timeout = settings.seconds(cell, load_targets(folder)["bench"].timeout)
    outcome = harness.pipeline.run(reference, cell, timeout, ops_folder=folder.parent)
    entries = [entry for entry in known.load(folder) if entry.holds_in(cell, outcome.environment)]
    if refusal := _refuse(about, outcome.verdict, entries):
        return refusal

    openvino = engines.OpenVino(outcome.folder, reference, cell, folder.parent, threads)
    findings = tuple(compare(reference, openvino.outputs, openvino.arithmetic).findings)
    if refusal := _refuse(about, Verdict(case.id, case.op, "failed", findings=findings), entries):
        return refusal
    calls = {"tensorflow": engines.tensorflow_call(folder, case, operands)}
    if workload.numpy:
        calls["numpy"] = functools.partial(workload.numpy, **operands)
    folded = not openvino.executes(workload.openvino_op)
    about = msgspec.structs.replace(about, setup=openvino.setup, folded=folded)
    return _Prepared(about, openvino, calls)


def _refuse(
    about: Measurement, verdict: Verdict, entries: list[known.KnownFailure]
) -> _Prepared | None:
    """Only right values are timed. A shape that is known to differ does not change the work."""
    verdict = known.judge(verdict, entries)
    failed = any(not finding.known for finding in verdict.findings)
    wrong = any(finding.check != "shape" for finding in verdict.findings)
    if not (failed or wrong or verdict.status == "skipped"):
        return None
    causes = "; ".join(cause.cause for cause in verdict.causes)
    problem = verdict.message if failed or not causes else causes
    return _Prepared(msgspec.structs.replace(about, problem=problem, failed=failed))

"""Inside pytest: check a workload's answer, then time it on one engine."""

import functools
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import pytest

from common.bench import engines, timing
from common.bench.workload import Workload
from common.core.measurement import Measurement
from common.core.tensors import split_runs
from common.core.verdict import Verdict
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
    settings, checker = harness.settings, harness.op(folder).checker
    case = checker.package.adopt(workload.case)
    cell, threads = settings.cells[0], settings.threads or usable_cores()
    engines.limit_threads(threads)
    timeout = settings.seconds(cell, load_targets(folder)["bench"].timeout)
    # First in workers, where oneDNN is off, and a crash or a hang costs this workload alone.
    reference = harness.pipeline.tensorflow.record(folder, case, settings.seed, timeout)
    entries = checker.entries(reference, cell, timeout)
    outcome = checker.run(reference, cell, timeout)
    moved = sum(
        array.nbytes for array in (*reference.inputs.values(), *reference.expected.values())
    )
    about = Measurement(
        case.id,
        case.op,
        workload.work or moved,
        workload.unit,
        workload.series,
        reference=reference.digest(),
    )
    if refusal := _refuse(about, checker.judge(outcome, entries)):
        return refusal

    openvino = engines.OpenVino(outcome.program, split_runs(reference.inputs)[0], cell, threads)
    outcome = outcome.answered(openvino.outputs, folder.parent)
    if refusal := _refuse(about, checker.judge(outcome, entries)):
        return refusal
    operands = reference.operands()
    calls = {"tensorflow": engines.tensorflow_call(folder, case, operands)}
    if workload.numpy:
        calls["numpy"] = functools.partial(workload.numpy, **operands)
    folded = not openvino.executes(workload.openvino_op)
    about = msgspec.structs.replace(about, setup=openvino.setup, folded=folded)
    return _Prepared(about, openvino, calls)


def _refuse(about: Measurement, verdict: Verdict) -> _Prepared | None:
    """Only right values are timed. A shape that is known to differ does not change the work."""
    findings = [finding for finding in verdict.findings if finding.check != "bound"]
    failed = any(not finding.known for finding in findings)
    wrong = any(finding.check != "shape" for finding in findings)
    if not (failed or wrong or verdict.status == "skipped"):
        return None
    causes = "; ".join(cause.cause for cause in verdict.causes)
    problem = verdict.message if failed or not causes else causes
    return _Prepared(msgspec.structs.replace(about, problem=problem, failed=failed))

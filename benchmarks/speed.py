"""Times the harness itself. Run it in the development environment, on an idle machine.

speed.py cell | cold OTHER_CHECKOUT | cached | one_op | memory | timer | upstream PATH
"""

import contextlib
import json
import os
import shutil
import statistics
import subprocess
import sys
import tarfile
import tempfile
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import psutil

ROOT, BIN = Path(__file__).parents[1], Path(sys.executable).parent
LOOP = [sys.executable, str(ROOT / "benchmarks/plain_loop.py")]
TEST = [str(BIN / "layercheck"), "test", "--no-cache"]
HUGE = """
from common.core.case import Case
from common.describe import Op, Tensor
huge = Case("huge", lambda rng: dict(x=rng.random(125_000_000, "float32")))
OP = Op(x=Tensor(["float32"]), rounds={rounds}, picked=[huge])
"""
ROUNDING = """
from dataclasses import replace
from common.core.tolerance import Rounding
CASES = [replace(case, rounding=Rounding()) for case in CASES]
"""


def run(command: Sequence[str], cwd: str = ".") -> tuple[float, float]:
    """Seconds, and the peak of the megabytes of all its processes, shared pages counted once."""
    started, peak, quiet = time.perf_counter(), 0, subprocess.DEVNULL
    process = psutil.Popen(command, cwd=cwd, stdout=quiet, stderr=quiet)
    while True:
        with contextlib.suppress(subprocess.TimeoutExpired, psutil.TimeoutExpired):
            code = process.wait(timeout=0.25)
            break
        with contextlib.suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_full_info().pss for member in family))
    if code and Path(command[0]).name != "pytest":  # some of upstream's tests do fail
        sys.exit(f"{' '.join(command[:3])} exited with {code}")
    return time.perf_counter() - started, peak / 1e6


def side_by_side(
    ours: Sequence[str], baseline: Sequence[str], rounds: int, folders: Sequence[str] = (".", ".")
) -> None:
    """Interleaved, after a run of ours that builds the references."""
    run(ours, folders[0])
    pairs = [(run(baseline, folders[1]), run(ours, folders[0])) for _ in range(rounds)]
    for unit, place in (("s", 0), ("MB", 1)):
        theirs, mine = (statistics.median(pair[side][place] for pair in pairs) for side in (0, 1))
        print(f"{mine:.1f} {unit} against {theirs:.1f} {unit}: {mine / theirs:.3f} ×")


def cell() -> None:
    """The first release's precommit tier against the plain loop, without the cases that crash."""
    unpack_released_ops(".")
    run(TEST)
    cases = json.loads(Path("out/cpu-fp32-new/results.json").read_bytes())["cases"]
    ids = [c["id"] for c in cases if all(found["check"] != "crash" for found in c["findings"])]
    print(f"{len(ids)} of {len(cases)} cases")
    side_by_side([*TEST, *(f"--case={name}" for name in ids)], [*LOOP, "cases", *ids], rounds=3)


def cold(other_checkout: str) -> None:
    """The four CPU cells from an empty cache, against another checkout, on the same cases."""
    unpack_released_ops(".")
    seconds = []
    pythons = {"legacy": str(ROOT / ".nox/cpu-fp32-legacy/bin/python"), "new": sys.executable}
    for number, checkout in enumerate([str(ROOT), other_checkout]):
        os.environ["LAYERCHECK_CACHE_DIR"] = str(Path(f"cache{number}").resolve())
        test = [f"{checkout}/layercheck.py", "test", "-n", "0"]
        cells = [
            [python, *test, f"--precision={precision}", f"--frontend={frontend}"]
            for precision in ("FP32", "FP16")
            for frontend, python in pythons.items()
        ]
        started = time.perf_counter()
        with ThreadPoolExecutor(2) as cores:  # in the order that `nox -s precommit` takes them
            list(cores.map(run, cells))
        seconds.append(time.perf_counter() - started)
    cases = len(json.loads(Path("out/cpu-fp32-new/results.json").read_bytes())["cases"])
    mine, theirs = (1000 * each / cases for each in seconds)
    print(f"{mine:.0f} ms a case against {theirs:.0f} ms: {mine / theirs:.3f} ×")


def cached() -> None:
    """A cell of 300 ops with nothing changed, against its first run."""
    generate("many", 300)
    os.environ["LAYERCHECK_CACHE_DIR"] = str(Path("cache").resolve())
    full, megabytes = run(TEST[:-1], "many")
    again = statistics.median(run(TEST[:-1], "many")[0] for _ in range(3))
    print(f"{again:.2f} s against {full:.0f} s and {megabytes:.0f} MB: {again / full:.2%}")


def one_op() -> None:
    """One op among 300, against the same among five."""
    generate("many", 300)
    generate("few", 5)
    side_by_side([*TEST, "op0"], [*TEST, "op0"], rounds=3, folders=["many", "few"])


def memory() -> None:
    """An exact op and one that rounds, each on a tensor of 500 MB, from an empty cache."""
    os.environ["LAYERCHECK_CACHE_DIR"] = str(Path("cache").resolve())
    for op, rounds in [("Neg", False), ("Tanh", True)]:
        generate(op, 1, op, HUGE.format(rounds=rounds))
        seconds, megabytes = run([*TEST, "--case=op0-huge", "--timeout=600"], op)
        print(f"{op}: {megabytes:.0f} MB in {seconds:.0f} s: {megabytes / 500:.1f} ×")


def unpack_released_ops(folder: str) -> None:
    """The same five ops, so that figures compare from release to release."""
    with tarfile.open(ROOT / "tests/released/schema-1.tar.gz") as archive:
        archive.extractall(folder, filter="data")
    for op in ("matmul", "ctc_greedy_decoder"):  # the changelog's upgrade step for `sums`
        Path(folder, "ops", op, "checks.py").unlink()
        with Path(folder, "ops", op, "cases.py").open("a") as cases:
            cases.write(ROUNDING)


def generate(folder: str, count: int, op: str = "Tanh", cases: str = "") -> None:
    """Copies of Tanh's package."""
    for number in range(count):
        package = shutil.copytree(ROOT / "ops/tanh", Path(folder, f"ops/op{number}"))
        for path in (package / "BUILD.toml", package / "builder.py"):
            path.write_text(path.read_text().replace("Tanh", op))
        if cases:
            (package / "cases.py").write_text(cases)
    shutil.copy(ROOT / "ops/known_failures.toml", Path(folder, "ops"))


def upstream(path: str) -> None:
    run([*LOOP, "keep", "references", path])
    os.environ["TEST_PRECISION"] = "FP32;FP16"
    pytest = [str(BIN / "pytest"), path, "-p", "no:cacheprovider"]
    side_by_side(pytest, [*LOOP, "graphs", "references"], rounds=3)


def timer() -> None:
    """What `layercheck bench` reports for a 1024 × 1024 product, against a bare loop of infer()."""
    import numpy as np
    import openvino as ov
    import openvino.opset13 as opset

    a, b = (opset.parameter([1024, 1024], np.float32) for _ in range(2))
    settings = {"INFERENCE_PRECISION_HINT": "f32", "ENABLE_HYPER_THREADING": True}
    model = ov.Model([opset.matmul(a, b, False, False)], [a, b])
    compiled = ov.compile_model(model, "CPU", settings)
    data = np.random.default_rng(0).uniform(-2, 2, (1024, 1024))
    ours, bare = [], []
    for _ in range(10):
        run([str(BIN / "layercheck"), "bench", "matmul", "-k", "1024x1024 and openvino"])
        results = json.loads(Path("out/cpu-fp32-new/bench/matmul.json").read_bytes())
        ours += results["measurements"][0]["timings"]["openvino"]["samples"]
        for _ in range(12):  # where one request's tensors lie in memory moves its time
            request = compiled.create_infer_request()
            for tensor in request.input_tensors:
                tensor.data[...] = data
            for _ in range(10):
                started = time.perf_counter()
                request.infer(share_outputs=True)
                bare.append(time.perf_counter() - started)
    mine, theirs = statistics.median(ours), statistics.median(bare)
    print(f"{mine * 1e3:.2f} ms against {theirs * 1e3:.2f} ms: {mine / theirs:.3f} ×")


if __name__ == "__main__":
    known = {f.__name__: f for f in (cell, cold, cached, one_op, memory, timer, upstream)}
    if not sys.argv[1:] or sys.argv[1] not in known:
        sys.exit(__doc__)
    os.environ["CI"] = "true"  # no telemetry
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    paths = [str(Path(path).resolve()) for path in sys.argv[2:]]
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        chosen: Any = known[sys.argv[1]]
        chosen(*paths)

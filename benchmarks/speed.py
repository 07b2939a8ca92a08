"""Times the harness itself. Run it in the development environment, on an idle machine.

speed.py cell | cached | scaling | timer | upstream PATH
"""

import contextlib
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import psutil

ROOT, BIN = Path(__file__).parents[1], Path(sys.executable).parent
LOOP = [sys.executable, str(ROOT / "benchmarks/plain_loop.py")]
TEST = [str(BIN / "layercheck"), "test", "--no-cache"]
COPIES = """
from dataclasses import replace
CASES += [replace(c, name=f"{c.name}-copy{n}") for c in CASES if c.tier == "precommit" for n in range(9)]
"""  # noqa: E501


def run(command: Sequence[str], cwd: str = ".") -> tuple[float, float]:
    """Seconds, and the peak of the resident megabytes of all its processes together."""
    started, peak, quiet = time.perf_counter(), 0, subprocess.DEVNULL
    process = psutil.Popen(command, cwd=cwd, stdout=quiet, stderr=quiet)
    while True:
        with contextlib.suppress(subprocess.TimeoutExpired, psutil.TimeoutExpired):
            code = process.wait(timeout=0.25)
            break
        with contextlib.suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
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
    """The precommit tier of cpu-fp32-new against the plain loop, without the cases that crash."""
    run(TEST)
    cases = json.loads(Path("out/cpu-fp32-new/results.json").read_bytes())["cases"]
    ids = [c["id"] for c in cases if all(found["check"] != "crash" for found in c["findings"])]
    print(f"{len(ids)} of {len(cases)} cases")
    side_by_side([*TEST, *(f"--case={name}" for name in ids)], [*LOOP, "cases", *ids], rounds=5)


def cached() -> None:
    nox = [str(BIN / "nox"), "-f", str(ROOT / "noxfile.py"), "-s", "precommit"]
    side_by_side(nox, [*nox, "--", "--no-cache"], rounds=1)


def scaling() -> None:
    """Ten copies of each precommit case against one."""
    for folder in ("once", "tenfold"):
        shutil.copytree(ROOT / "ops", f"{folder}/ops")
    for path in Path("tenfold/ops").glob("*/cases.py"):
        path.write_text(path.read_text() + COPIES)
    run(TEST, "once")
    side_by_side(TEST, TEST, rounds=1, folders=["tenfold", "once"])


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
    if sys.argv[1:2] not in (["cell"], ["cached"], ["scaling"], ["timer"], ["upstream"]):
        sys.exit(__doc__)
    os.environ["CI"] = "true"  # no telemetry
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    paths = [str(Path(path).resolve()) for path in sys.argv[2:]]
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        globals()[sys.argv[1]](*paths)

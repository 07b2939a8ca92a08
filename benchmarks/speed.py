"""Times the harness itself. Run it in the development environment, on an idle machine.

Further arguments, such as --shard 1/8, go to `layercheck test` where a whole tier is run.
"""

import argparse
import compileall
import contextlib
import ctypes
import json
import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path

import psutil

ROOT = Path(__file__).resolve().parents[1]
LOOP = [sys.executable, str(ROOT / "benchmarks/plain_loop.py")]
PYTHONS = {"legacy": str(ROOT / ".nox/cpu-fp32-legacy/bin/python"), "new": sys.executable}
RESULTS = "out/cpu-fp32-new/results.json"
CORES = 2
RED = 3  # the exit code of a run in which a case failed
PR_SET_CHILD_SUBREAPER = 36
HUGE = """
from common.core.case import Case
from common.describe import Op, Tensor
huge = Case("huge", lambda rng: dict(x=rng.random({size}, "float32")))
OP = Op(x=Tensor(["float32"]), rounds={rounds}, picked=[huge])
"""

Figures = dict[str, float]  # by what each is, with its unit


@dataclass(frozen=True)
class Subject:
    checkout: Path  # whose layercheck and ops are measured
    arguments: list[str]
    megabytes: int


@dataclass(frozen=True)
class Cost:
    seconds: float
    processor: float  # seconds, of all processes
    megabytes: float  # the peak of all processes together, with shared pages counted once


def empty_cache(subject: Subject) -> Figures:
    """One cell from an empty cache, and then with nothing changed."""
    test = layercheck(subject.checkout, "test", *subject.arguments)
    cold, cases = run(test), count_cases()
    unchanged = statistics.median(run(test).seconds for _ in range(3))
    return {
        "cases": cases,
        "empty cache, s": cold.seconds,
        "empty cache, ms for each case": 1000 * cold.seconds / cases,
        "empty cache, % of the cores busy": 100 * cold.processor / cold.seconds / CORES,
        "empty cache, MB": cold.megabytes,
        "nothing changed, % of a full run": 100 * unchanged / cold.seconds,
    }


def cell(subject: Subject) -> Figures:
    """The same for cpu-fp32-new, and then with only the references cached."""
    figures = empty_cache(subject)
    test = layercheck(subject.checkout, "test", *subject.arguments, "--no-cache")
    ours = run(test).processor / figures["cases"]
    own = float(subprocess.check_output([*LOOP, "openvino", "cache", RESULTS]).split()[-1])
    return figures | {
        "references cached, processor ms for each case": 1000 * ours,
        "OpenVINO's own calls, processor ms for each case": 1000 * own,
        "references cached, × OpenVINO's own calls": ours / own,
    }


def four_cells(subject: Subject) -> Figures:
    """From an empty cache, two at a time and in the order of `nox -s precommit`."""
    test = [str(subject.checkout / "layercheck.py"), "test", "-n", "0", *subject.arguments]
    cost = run(
        *(
            [python, *test, f"--precision={precision}", f"--frontend={frontend}"]
            for precision in ("FP32", "FP16")
            for frontend, python in PYTHONS.items()
        )
    )
    return {"cases of the four": count_cases(), "s": cost.seconds, "MB": cost.megabytes}


def memory(subject: Subject) -> Figures:
    """An exact op and one that rounds, each on one huge tensor, from an empty cache."""
    figures = {}
    for op, rounds in [("Neg", False), ("Tanh", True)]:
        generate(
            subject.checkout, 1, op, HUGE.format(size=subject.megabytes * 250_000, rounds=rounds)
        )
        test = layercheck(subject.checkout, "test", "--case=op0-huge", "--timeout=600")
        cost = run(test, codes=[0], interval=0.1)
        figures[f"{op}, MB"] = cost.megabytes
        figures[f"{op}, × the tensor"] = cost.megabytes / subject.megabytes
        figures[f"{op}, processor s"] = cost.processor
    return figures | {"Tanh, × Neg's": figures["Tanh, processor s"] / figures["Neg, processor s"]}


def one_op(subject: Subject) -> Figures:
    """One op among 300, against the same among five."""
    test, seconds = layercheck(subject.checkout, "test", "--no-cache", "op0"), []
    for count in (5, 300):
        generate(subject.checkout, count)
        run(test)  # which builds the references
        seconds.append(statistics.median(run(test).seconds for _ in range(3)))
    few, many = seconds
    return {"among five, s": few, "among 300, s": many, "ratio": many / few}


def upstream(subject: Subject) -> Figures:
    """Upstream-style tests under plain pytest at both precisions, against the plain loop."""
    (path,) = subject.arguments
    run([*LOOP, "keep", "references", path])
    pytest = [sys.executable, "-m", "pytest", path, "-p", "no:cacheprovider"]
    ours = run(["env", "TEST_PRECISION=FP32;FP16", *pytest], codes=[0, 1]).seconds  # some do fail
    loop = run([*LOOP, "both", "references"]).seconds
    return {"pytest, s": ours, "the plain loop, s": loop, "ratio": ours / loop}


def timer(subject: Subject) -> Figures:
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
        run(layercheck(subject.checkout, "bench", "matmul", "-k", "1024x1024 and openvino"))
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
    return {"reported, ms": mine * 1e3, "a bare loop, ms": theirs * 1e3, "ratio": mine / theirs}


def layercheck(checkout: Path, *arguments: str) -> list[str]:
    return [sys.executable, str(checkout / "layercheck.py"), *arguments]


def run(*commands: Sequence[str], codes: Sequence[int] = (0, RED), interval: float = 1) -> Cost:
    """One command for each core at a time. Memory is looked at after every `interval` seconds."""

    def call(command: Sequence[str]) -> float:
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode not in codes:
            sys.exit(f"{done.stdout[-2000:]}{done.stderr[-2000:]}{command}: {done.returncode}")
        return time.perf_counter()

    started, processor, peak = time.perf_counter(), processor_seconds(), 0
    with ThreadPoolExecutor(CORES) as cores:
        endings = [cores.submit(call, command) for command in commands]
        while wait(endings, interval).not_done:
            peak = max(peak, sum(map(size_of, psutil.Process().children(recursive=True))))
    ended = max(ending.result() for ending in endings)
    return Cost(ended - started, processor_seconds() - processor, peak / 1e6)


def size_of(process: psutil.Process) -> int:
    with contextlib.suppress(psutil.Error):  # it has ended
        return int(process.memory_full_info().pss)
    return 0


def processor_seconds() -> float:
    """Of all the processes that have ended, and among them the workers that were left orphans."""
    with contextlib.suppress(ChildProcessError):
        while True:
            os.wait()
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def count_cases() -> int:
    files = Path("out").glob("*/results.json")
    statuses = [case["status"] for file in files for case in json.loads(file.read_bytes())["cases"]]
    if red := sum(status in ("failed", "fixed") for status in statuses):
        print(f"warning: {red} cases are red, and those always run again", file=sys.stderr)
    return len(statuses)


def generate(checkout: Path, count: int, op: str = "Tanh", cases: str = "") -> None:
    """Makes ./ops anew, of copies of Tanh's package."""
    shutil.rmtree("ops", ignore_errors=True)
    for number in range(count):
        package = shutil.copytree(checkout / "ops/tanh", Path(f"ops/op{number}"))
        for path in (package / "BUILD.toml", package / "builder.py"):
            path.write_text(path.read_text().replace("Tanh", op))
        if cases:
            (package / "cases.py").write_text(cases)
    shutil.copy(checkout / "ops/known_failures.toml", "ops")


def afresh(measure: Callable[[Subject], Figures], subject: Subject) -> Figures:
    """In an empty folder, with an empty cache."""
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        os.environ["LAYERCHECK_CACHE_DIR"] = f"{scratch}/cache"
        return measure(subject)


def show(rounds: list[list[Figures]]) -> None:
    """The median of each figure: this checkout's, and then the other's and their ratio."""
    for name in rounds[0][0]:
        sides = zip(*rounds, strict=True)
        mine, *others = (statistics.median(each[name] for each in side) for side in sides)
        beside = "".join(f"  against {x:9.2f}: {mine / x:.3f} ×" for x in others if x)
        print(f"{name:50}{mine:9.2f}{beside}")


def main() -> None:
    measures = {
        f.__name__: f for f in (empty_cache, cell, four_cells, memory, one_op, upstream, timer)
    }
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("--against", type=Path, metavar="CHECKOUT", help="measure that one too")
    parser.add_argument("--rounds", type=int, default=1, help="in which the checkouts take turns")
    parser.add_argument("--megabytes", type=int, default=500, help="of the tensor, for `memory`")
    args, rest = parser.parse_known_args()
    if args.against and args.measure in ("upstream", "timer"):
        parser.error(f"`{args.measure}` has a baseline of its own. Drop --against.")
    if args.against and not (args.against / "layercheck.py").is_file():
        parser.error(f"{args.against} is not a checkout of layercheck.")
    if args.measure == "upstream":
        if len(rest) != 1:
            parser.error("`upstream` takes the path of a test file or folder.")
        rest = [str(Path(rest[0]).resolve())]
    elif rest and args.measure not in ("empty_cache", "cell", "four_cells"):
        parser.error(f"`{args.measure}` does not take {rest[0]}.")

    os.environ["CI"] = "true"  # no telemetry
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:CORES])
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1)  # or an orphan's time would go uncounted
    checkouts = [path.resolve() for path in (ROOT, args.against) if path]
    for folder in (path / name for path in checkouts for name in ("common", "ops", "patterns")):
        compileall.compile_dir(folder, quiet=2)
    subjects = [Subject(checkout, rest, args.megabytes) for checkout in checkouts]
    measure = measures[args.measure]
    show([[afresh(measure, subject) for subject in subjects] for _ in range(max(args.rounds, 1))])


if __name__ == "__main__":
    main()

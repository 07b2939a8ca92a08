"""Running bench files in a pytest process of their own, and gathering what it measured."""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from common.core.errors import BuildError, NothingSelectedError
from common.core.measurement import Measurement
from common.reports.terminal import Progress
from common.testing.run import ISOLATED
from common.testing.settings import Settings


@dataclass
class BenchLog:
    by_id: dict[str, Measurement] = field(default_factory=dict)
    tests: dict[str, str] = field(default_factory=dict)  # id → the test that times OpenVINO
    trouble: str = ""  # what pytest said of an error that no measurement accounts for


def run(root: Path, arguments: list[str], settings: Settings, title: str) -> BenchLog:
    measured = BenchLog()
    with tempfile.TemporaryDirectory(prefix="layercheck-") as scratch:
        log, output = Path(scratch, "measurements"), Path(scratch, "output")
        log.touch()
        command = [
            *(sys.executable, "-m", "pytest", *ISOLATED, "-p", "pytest_benchmark.plugin"),
            *("--rootdir=.", "--noconftest", "--continue-on-collection-errors"),
            *("-q", "--tb=no", "-rfE", "--disable-warnings", f"--benchmark-storage={scratch}"),
            msgspec.structs.replace(settings, bench_log=str(log)).argument(),
            *arguments,
        ]
        variables = {**os.environ, "PYTEST_ADDOPTS": "", "COLUMNS": "400"}
        with (
            output.open("wb") as sink,
            log.open("rb") as lines,
            Progress(title, "starting the engines") as progress,
            subprocess.Popen(command, cwd=root, env=variables, stdout=sink, stderr=sink) as process,
        ):
            try:
                running = True
                while running:
                    time.sleep(0.5)
                    running = process.poll() is None
                    for line in lines.readlines():
                        _add(measured, line, progress)
            finally:
                process.kill()
        said = output.read_text(errors="replace").splitlines()
    if process.returncode == 5:
        raise NothingSelectedError("-k selects no workload. Without -k, `--once` lists them.")
    if process.returncode not in (0, 1):
        raise BuildError(f"The benchmark stopped, code {process.returncode}: {' '.join(said[-5:])}")
    errors = [line for line in said if line.startswith(("FAILED", "ERROR"))]
    measured.trouble = "; ".join(line for line in errors if " - Failed: " not in line)
    return measured


def _add(measured: BenchLog, line: bytes, progress: Progress) -> None:
    test, found = msgspec.json.decode(line, type=tuple[str, Measurement])
    if earlier := measured.by_id.get(found.id):
        found = msgspec.structs.replace(found, timings=earlier.timings | found.timings)
    else:
        measured.tests[found.id] = test
        progress.advance("not timed" if found.problem else "checked")
    measured.by_id[found.id] = found

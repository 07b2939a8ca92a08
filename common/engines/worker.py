"""A long-lived process for native code that can die or hang, replaced when it does."""

import contextlib
import importlib.util
import os
import select
import signal
import subprocess
import sys
import time
from collections.abc import Mapping
from pathlib import Path
from typing import TypeVar, cast

import msgspec
import psutil

from common.core.cell import ISA_VARIABLES
from common.core.errors import InternalError, MachineError
from common.core.handover import NO_TELEMETRY
from common.core.verdict import Check, Finding, Stage, Verdict
from common.engines.protocol import FORK, Call, Job, Reply, Watch

T = TypeVar("T")

STARTUP_SECONDS = 300  # for imports, which a case's timeout does not count
MAX_GROWTH = 150 << 20  # the engines leak, so a process that has grown by this much is replaced

_ENTRY = Path(__file__).parents[2] / "layercheck.py"
_START = (
    "import runpy, sys; sys.path[:] = filter(None, sys.path); runpy.run_path(sys.argv[1]); "
    "from common.engines.serve import serve; serve(sys.argv[2:])"
)


class StageFailedError(Exception):
    def __init__(self, finding: Finding) -> None:
        super().__init__(finding.message)
        self.finding = finding

    def verdict(self, case_id: str, op: str) -> Verdict:
        return Verdict(case_id, op, "failed").with_findings([self.finding])


class Worker:
    def __init__(
        self, log: Path, imports: list[str], variables: Mapping[str, str | None] | None = None
    ) -> None:
        """`variables` change the worker's environment, where None removes one."""
        self._log = log  # takes all that the engines print
        self._imports = imports
        self._variables = variables or {}
        self._process: subprocess.Popen[bytes] | None = None
        self._fork: psutil.Process | None = None  # its child, which takes the calls
        self._unread = b""
        self._first_size = 0

    def start(self) -> subprocess.Popen[bytes]:
        """Returns at once, so that the imports can overlap with other work."""
        if self._process is None or self._process.poll() is not None:
            self.close()
            variables = {**os.environ, **NO_TELEMETRY, **self._variables}
            with self._log.open("wb") as log:
                self._process = subprocess.Popen(
                    [sys.executable, "-c", _START, str(_ENTRY), *self._imports],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=log,
                    env={name: value for name, value in variables.items() if value is not None},
                    start_new_session=True,  # so that Ctrl-C is not taken for a crash
                )
        return self._process

    def do(self, job: Job[T], stage: Stage, timeout: float, watch: Watch | None = None) -> T:
        """Raises StageFailedError for an exception, a crash or a hang, at the stage reached.

        At a stage of OpenVINO's, an exception of our own raises InternalError instead.
        """
        self.start()
        if self._fork is None:
            pid = self._exchange(FORK, stage, STARTUP_SECONDS)
            self._fork, self._first_size = psutil.Process(msgspec.convert(pid, int)), 0
        kind = type(job)
        line = msgspec.json.encode(Call(f"{kind.__module__}:{kind.__name__}", job, watch)) + b"\n"
        try:
            reply = self._exchange(line, stage, timeout)
            return cast(T, msgspec.convert(reply, kind.run.__annotations__["return"]))
        finally:
            self._replace_if_bloated()

    def replace(self) -> None:
        """Ends the process that takes the calls, and keeps the imports."""
        if self._fork is not None:
            with contextlib.suppress(psutil.NoSuchProcess):
                self._fork.kill()
            with contextlib.suppress(StageFailedError):  # the worker's word that it has ended
                self._exchange(b"", "build", STARTUP_SECONDS)

    def close(self) -> None:
        process, self._process, self._fork, self._unread = self._process, None, None, b""
        if process is not None:
            with contextlib.suppress(BrokenPipeError, ProcessLookupError), process:
                os.killpg(process.pid, signal.SIGKILL)

    def _exchange(self, line: bytes, stage: Stage, timeout: float) -> object:
        assert self._process is not None
        assert self._process.stdin is not None
        with contextlib.suppress(BrokenPipeError):  # reading then finds out how it ended
            self._process.stdin.write(line)
            self._process.stdin.flush()
        while True:
            reply = self._next_reply(self._process, stage, timeout)
            if reply.ended is not None:
                self._fork = None
                raise self._lost(stage, "crash", _ending(reply.ended))
            if reply.own_error and stage not in ("build", "reference"):
                raise InternalError(f"{InternalError.OPENING} {reply.error} ({reply.own_error})")
            if reply.error is not None:
                raise StageFailedError(Finding(stage, "error", reply.error))
            if reply.stage is None:
                return reply.result
            stage = reply.stage

    def _next_reply(self, process: subprocess.Popen[bytes], stage: Stage, timeout: float) -> Reply:
        assert process.stdout is not None
        deadline = time.monotonic() + timeout
        while b"\n" not in self._unread:
            if not select.select([process.stdout], [], [], max(0, deadline - time.monotonic()))[0]:
                self.close()
                raise self._lost(stage, "timeout", f"no answer within {timeout:g} s")
            chunk = os.read(process.stdout.fileno(), 1 << 16)
            if not chunk:
                return Reply(ended=process.wait())
            self._unread += chunk
        line, _, self._unread = self._unread.partition(b"\n")
        return msgspec.json.decode(line, type=Reply)

    def _lost(self, stage: Stage, check: Check, message: str) -> StageFailedError:
        last_words = self._log.read_text(errors="replace").strip().splitlines()[-6:]
        return StageFailedError(Finding(stage, check, message, detail="\n".join(last_words)))

    def _replace_if_bloated(self) -> None:
        with contextlib.suppress(psutil.NoSuchProcess):
            size = self._fork.memory_info().rss if self._fork else 0
            self._first_size = self._first_size or size
            if size > self._first_size + MAX_GROWTH:
                self.replace()


def tensorflow_worker(log: Path, imports: list[str], onednn: bool = False) -> Worker:
    """oneDNN is off by default: OpenVINO uses it too, so a fault in it would be in both answers."""
    if importlib.util.find_spec("tensorflow") is None:
        raise MachineError("TensorFlow gives the right answers. Run: pip install tensorflow")
    variables = {"TF_ENABLE_ONEDNN_OPTS": str(int(onednn)), **dict.fromkeys(ISA_VARIABLES)}
    return Worker(log, imports, variables)


def _ending(code: int) -> str:
    if code >= 0:
        return f"the worker exited with code {code}"
    return f"crashed with {signal.Signals(-code).name} ({signal.strsignal(-code)})"

"""A long-lived process for native code that can die or hang, replaced when it does."""

import os
import select
import signal
import subprocess
import sys
import time
from pathlib import Path
from typing import TypeVar

import msgspec
import psutil

from common.core.verdict import Check, Finding, Stage, Verdict
from common.engines.protocol import Reply, Request

T = TypeVar("T")

STARTUP_SECONDS = 300  # for imports, which a case's timeout does not count
MAX_GROWTH = 1.25  # the engines leak, so a worker is replaced at this multiple of its first size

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
        found = self.finding
        return Verdict(case_id, op, "failed", found.stage, message=str(found), findings=(found,))


class Worker:
    def __init__(self, log: Path, imports: list[str]) -> None:
        self._log = log  # takes all that the engines print
        self._imports = imports
        self._process: subprocess.Popen[bytes] | None = None
        self._unread = b""
        self._ready = False
        self._first_size = 0

    def start(self) -> subprocess.Popen[bytes]:
        """Returns at once, so that the imports can overlap with other work."""
        if self._process is None or self._process.poll() is not None:
            self.close()
            with self._log.open("wb") as log:
                self._process = subprocess.Popen(
                    [sys.executable, "-c", _START, str(_ENTRY), *self._imports],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=log,
                    start_new_session=True,  # so that Ctrl-C is not taken for a crash
                )
        return self._process

    def call(self, request: Request, result: type[T], stage: Stage, timeout: float) -> T:
        """Raises StageFailedError for an exception, a crash or a hang, at the stage reached."""
        process = self.start()
        assert process.stdin is not None
        if not self._ready:
            self._receive(process, stage, STARTUP_SECONDS)
            self._ready = True
        process.stdin.write(msgspec.json.encode(request) + b"\n")
        process.stdin.flush()
        try:
            return msgspec.convert(self._receive(process, stage, timeout), result)
        finally:
            self._retire_if_bloated()

    def close(self) -> None:
        process, self._process = self._process, None
        self._unread, self._ready, self._first_size = b"", False, 0
        if process is not None:
            with process:
                process.kill()

    def _receive(self, process: subprocess.Popen[bytes], stage: Stage, timeout: float) -> object:
        assert process.stdout is not None
        deadline = time.monotonic() + timeout
        while True:
            while b"\n" not in self._unread:
                left = max(0.0, deadline - time.monotonic())
                if not select.select([process.stdout], [], [], left)[0]:
                    raise self._lost(stage, "timeout", f"no answer within {timeout:g} s")
                chunk = os.read(process.stdout.fileno(), 1 << 16)
                if not chunk:
                    raise self._lost(stage, "crash", _ending(process.wait()))
                self._unread += chunk
            line, _, self._unread = self._unread.partition(b"\n")
            reply = msgspec.json.decode(line, type=Reply)
            if reply.error is not None:
                raise StageFailedError(Finding(stage, "error", reply.error))
            if reply.stage is None:
                return reply.result
            stage, deadline = reply.stage, time.monotonic() + timeout

    def _lost(self, stage: Stage, check: Check, message: str) -> StageFailedError:
        self.close()
        last_words = self._log.read_text(errors="replace").strip().splitlines()[-6:]
        return StageFailedError(Finding(stage, check, message, detail="\n".join(last_words)))

    def _retire_if_bloated(self) -> None:
        if self._process is not None and self._process.poll() is None:
            size = psutil.Process(self._process.pid).memory_info().rss
            self._first_size = self._first_size or size
            if size > MAX_GROWTH * self._first_size:
                self.close()


def _ending(code: int) -> str:
    if code >= 0:
        return f"the worker exited with code {code}"
    return f"crashed with {signal.Signals(-code).name} ({signal.strsignal(-code)})"

"""The inside of a worker. It imports an engine once, and forks a process to take the calls.

When that process crashes, the next fork replaces it without importing anything again.
"""

import contextlib
import ctypes
import gc
import importlib
import os
import pkgutil
import re
import resource
import signal
import sys
import traceback
from collections.abc import Iterator
from pathlib import Path

import msgspec

from common.core.errors import BuildError, LayercheckError
from common.engines import protocol
from common.engines.protocol import FORK, PRINTED, Call, Reply, Watch, send

PR_SET_PDEATHSIG = 1
MAX_ERROR_LENGTH = 4000
WRAPPING = (
    r"Exception from \S+:\d+:",
    r"Check '.*' failed at \S+:\d+:\n(?=.)",
    r" at \S+\.[ch]pp:\d+",
    r"FrontEnd API failed with \w+:?",
    r"Model wasn't fully converted\.( Failed operations detailed log:)?",
    r"To facilitate the conversion .*\n.*",
    r"Exception occurred during running replacer .*?>\): ",
    r"Exception occurred while serialization or reading of the temporary IR: ",
    r"masked_array\(data=|,\s+mask=.*?\s+fill_value=[^)]*\)",
    r"For more information please refer to Model Conversion API FAQ.*?\)",
)


def serve(imports: list[str]) -> None:
    _die_with_parent()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    protocol.replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what the engines print goes to the log
    for module in imports:
        with contextlib.suppress(Exception):  # the call that needs it will report why
            if module.endswith(".so"):  # its symbols replace those of what is loaded later
                ctypes.CDLL(module, os.RTLD_GLOBAL)
            else:
                importlib.import_module(module)
    gc.freeze()  # or every full collection walks all of TensorFlow
    gc.set_threshold(20_000)  # Model Optimizer makes short-lived objects by the million
    for line in sys.stdin.buffer:
        if line != FORK:  # a call that the last process did not live to read
            continue
        if child := os.fork():
            send(Reply(ended=os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])))
        else:
            _take_calls()
            os._exit(0)


def _take_calls() -> None:
    _die_with_parent()
    send(Reply(result=os.getpid()))
    for line in sys.stdin.buffer:
        os.ftruncate(2, 0)  # a crash then shows this call's log alone
        os.lseek(2, 0, os.SEEK_SET)
        try:
            call = msgspec.json.decode(line, type=Call)
            job = msgspec.convert(call.job, pkgutil.resolve_name(call.kind))
            with _watched(call.watch, type(job)) if call.watch else contextlib.nullcontext():
                result = job.run()
            send(Reply(result=result))
        except (Exception, SystemExit) as error:
            send(Reply(error=summarise(error), own_error=_place_in_our_code(error)))


@contextlib.contextmanager
def _watched(watch: Watch, job: type) -> Iterator[None]:
    folder, home, variables = watch.folder_of(job), Path.cwd(), dict(os.environ)
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / PRINTED).open("ab") as printed:
        os.dup2(printed.fileno(), 1)
    os.chdir(folder)
    os.environ.update(watch.variables)
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(variables)
        os.chdir(home)
        os.dup2(2, 1)


def _place_in_our_code(error: BaseException) -> str | None:
    """None for what OpenVINO raised, and for what we raise to say what it did."""
    if isinstance(error, LayercheckError) and not isinstance(error, BuildError):
        return None
    if type(error) in (RuntimeError, MemoryError) or _in_openvino(type(error).__module__):
        return None  # its native code has no frame, and raises these
    frames = list(traceback.walk_tb(error.__traceback__))
    places = [(frame.f_globals.get("__name__", ""), line) for frame, line in frames]
    if any(_in_openvino(module) for module, _ in places):
        return None
    return [f"{module}:{line}" for module, line in places if module.startswith("common.")][-1]


def _in_openvino(module: str) -> bool:
    return module.startswith("openvino")


def _die_with_parent() -> None:
    """Works even from inside hung native code."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)


def summarise(error: BaseException) -> str:
    """The error on one line, without the source locations and advice that OpenVINO wraps it in."""
    text = str(error) if isinstance(error, LayercheckError) else f"{type(error).__name__}: {error}"
    text = " ".join(re.sub("|".join(WRAPPING), "", text).split())[:MAX_ERROR_LENGTH]
    return text.encode(errors="replace").decode()

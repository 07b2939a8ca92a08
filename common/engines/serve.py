"""The inside of a worker: answers requests until its parent goes."""

import contextlib
import ctypes
import gc
import importlib
import os
import re
import resource
import signal
import sys
from collections.abc import Callable

import msgspec

from common.core.errors import LayercheckError
from common.core.verdict import Stage
from common.engines.protocol import Describe, Record, Reply, Request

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

Announce = Callable[[Stage], None]


def serve(imports: list[str]) -> None:
    if sys.platform == "linux":  # die with the parent, even from inside hung native code
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what the engines print goes to the log

    def send(reply: Reply) -> None:
        replies.write(msgspec.json.encode(reply) + b"\n")
        replies.flush()

    for module in imports:
        with contextlib.suppress(Exception):  # the request that needs it will report why
            importlib.import_module(module)
    gc.freeze()  # or every full collection walks all of TensorFlow
    send(Reply())
    for line in sys.stdin.buffer:
        os.ftruncate(2, 0)  # a crash then shows this request's log alone
        os.lseek(2, 0, os.SEEK_SET)
        try:
            request = msgspec.json.decode(line, type=Request)
            send(Reply(result=_answer(request, lambda stage: send(Reply(stage=stage)))))
        except Exception as error:
            send(Reply(error=summarise(error)))


def _answer(request: Request, announce: Announce) -> object:
    # Imported here, so that each worker loads only the engine that it is asked to run.
    if isinstance(request, Record):
        from common.engines.tf_record import record

        record(request, announce)
        return None
    if isinstance(request, Describe):
        from common.engines.ov_describe import describe

        return describe(request.cell)
    from common.engines.ov_run import run

    return run(request, announce)


def summarise(error: Exception) -> str:
    """The error on one line, without the source locations and advice that OpenVINO wraps it in."""
    text = str(error) if isinstance(error, LayercheckError) else f"{type(error).__name__}: {error}"
    text = " ".join(re.sub("|".join(WRAPPING), "", text).split())[:MAX_ERROR_LENGTH]
    return text.encode(errors="replace").decode()

"""A limit on how long a search may take, whatever it is waiting for at the time."""

import contextlib
import signal
import threading
from collections.abc import Iterator


class OutOfTime(BaseException):
    """Like KeyboardInterrupt it is no Exception, so that nothing takes it for an engine's fault."""


@contextlib.contextmanager
def within(seconds: float) -> Iterator[None]:
    """Raises OutOfTime. SIGALRM is left to the limits on an op's own code."""

    def stop(*_: object) -> None:
        raise OutOfTime

    before = signal.signal(signal.SIGUSR1, stop)
    arguments = threading.main_thread().ident, signal.SIGUSR1
    timer = threading.Timer(min(seconds, threading.TIMEOUT_MAX), signal.pthread_kill, arguments)
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        timer.join()
        signal.signal(signal.SIGUSR1, before)

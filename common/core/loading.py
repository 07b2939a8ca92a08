"""Running the Python files of an op's folder, which may be broken in any way."""

import contextlib
import importlib
import signal
import sys
import threading
import traceback
import types
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from common.core import layout
from common.core.errors import BuildError

IMPORT_SECONDS = 300


def bind_ops(ops_folder: Path) -> None:
    """Makes `import ops.x` look in this folder, and not at the ops installed with layercheck."""
    for top, root in zip(layout.ROOTS, layout.roots(ops_folder), strict=True):
        if getattr(sys.modules.get(top), "__path__", None) != [str(root)]:
            for name in [name for name in sys.modules if name.startswith(f"{top}.")]:
                del sys.modules[name]
            sys.modules[top] = types.ModuleType(top)
            sys.modules[top].__path__ = [str(root)]


def load_name(folder: Path, module: str, name: str, seconds: float = IMPORT_SECONDS) -> Any:
    """One name from one of an op's files, with any fault in that file as a BuildError."""
    path = folder / f"{module}.py"
    if not path.is_file():
        raise BuildError(f"{path} is missing. docs/adding-an-op.md says what it holds.")
    bind_ops(layout.ops_folder_of(folder))
    top = layout.PATTERNS if layout.is_pattern(folder) else layout.OPS
    # Python misses an edit that keeps a file's size and second, and would run the old bytecode.
    before, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        with blaming(path, seconds):
            return getattr(importlib.import_module(f"{top}.{folder.name}.{module}"), name)
    finally:
        sys.dont_write_bytecode = before


def optional_name(folder: Path, module: str, name: str) -> Any:
    present = (folder / f"{module}.py").is_file()
    return load_name(folder, module, "__dict__").get(name) if present else None


@contextlib.contextmanager
def blaming(path: Path, seconds: float | None = None) -> Iterator[None]:
    """Turns an exception, an exit or a hang in this file's code into a BuildError."""
    try:
        with _time_limit(seconds):
            yield
    except BuildError:
        raise
    except (Exception, SystemExit, _Overdue) as error:
        raise BuildError(located(error, path)) from None


def located(error: BaseException, path: Path) -> str:
    """An exception in one line, placed at the last line of `path` that it passed through."""
    lines = [f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == str(path)]
    place = f"{path}:{lines[-1]}" if lines else str(path)
    kind = "" if isinstance(error, _Overdue) else f"{type(error).__name__}: "
    return f"{place}: {kind}{error}"


class _Overdue(BaseException):
    """Not an Exception, so that the code that hangs cannot catch it and go on."""


@contextlib.contextmanager
def _time_limit(seconds: float | None) -> Iterator[None]:
    nested = signal.getitimer(signal.ITIMER_REAL)[0] > 0
    if not seconds or nested or threading.current_thread() is not threading.main_thread():
        yield
        return

    def expire(*_: object) -> None:
        raise _Overdue(f"no answer within {seconds:g} s")

    before = signal.signal(signal.SIGALRM, expire)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)

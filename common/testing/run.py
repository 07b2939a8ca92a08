"""Runs pytest for the command line, with our terminal output in place of its own."""

import os
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path

import pytest

from common.core.errors import LayerTestWarning, MachineError, UsageError
from common.core.verdict import Verdict
from common.reports.terminal import Progress, note
from common.testing.recorder import Recorder

# No ini file or plugin of the user's may change what a run selects or how it ends.
ISOLATED = [
    f"--config-file={os.devnull}",
    "--disable-plugin-autoload",
    "--import-mode=importlib",
    "--assert=plain",
    *("-p", "layercheck", "-p", "no:cacheprovider", "-p", "no:faulthandler"),
]


class _Watcher:
    """A pytest plugin that shows progress, and hears how the run ends."""

    def __init__(self, progress: Progress, on_interrupt: Callable[[], None]) -> None:
        self.progress, self.on_interrupt = progress, on_interrupt
        self.interrupted = False
        self.internal_error = ""
        self._warned: set[str] = set()

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self.progress.total = len(session.items)

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, ids: Sequence[str]) -> None:
        self.progress.total = len(ids)

    def pytest_warning_recorded(self, warning_message: warnings.WarningMessage) -> None:
        text = str(warning_message.message)
        if issubclass(warning_message.category, LayerTestWarning) and text not in self._warned:
            self._warned.add(text)
            with self.progress.paused():
                note(f"warning: {text}")

    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        if excinfo.type is KeyboardInterrupt:  # pytest stops itself with subclasses of it
            self.interrupted = True
            self.on_interrupt()  # now, because shutting xdist down can outlast a SIGKILL's grace

    def pytest_internalerror(self, excinfo: pytest.ExceptionInfo[BaseException]) -> bool:
        self.internal_error = f"{excinfo.typename}: {excinfo.value}"
        return True


def run_pytest(
    arguments: list[str],
    root: Path,
    recorder: Recorder,
    progress: Progress,
    on_interrupt: Callable[[], None],
) -> None:
    """Returns only if every selected test has a verdict in the recorder."""
    watcher = _Watcher(progress, on_interrupt)
    finished: set[str] = set()

    def count(test: str, verdict: Verdict) -> None:
        if test not in finished:  # its teardown can give a second verdict
            finished.add(test)
            progress.advance(verdict.status)

    recorder.on_verdict = count
    with pytest.MonkeyPatch.context() as patch, progress:
        patch.delenv("PYTEST_ADDOPTS", raising=False)
        patch.chdir(root)  # with a relative root, remote workers agree on the tests' ids
        code = pytest.main(
            [
                *ISOLATED,
                *("-p", "xdist.plugin", "-p", "no:terminal", "-p", "no:unraisableexception"),
                "--rootdir=.",
                "--continue-on-collection-errors",
                *arguments,
            ],
            plugins=[recorder, watcher],
        )
    if watcher.interrupted:
        raise KeyboardInterrupt
    if recorder.fatal:
        raise MachineError(recorder.fatal)
    if code == pytest.ExitCode.USAGE_ERROR:
        raise UsageError("pytest refused the arguments; its message is above.")
    cut_short = len(finished) < progress.total
    if watcher.internal_error or cut_short or code == pytest.ExitCode.INTERRUPTED:
        raise MachineError(
            f"The run stopped after {len(finished)} of {progress.total} cases. "
            f"{watcher.internal_error or 'A worker was lost.'} Check the workers named in --tx, "
            "or try -n 0."
        )

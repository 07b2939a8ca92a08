"""From pytest's reports to verdicts. With xdist, `attach` runs in workers and Recorder at home."""

import errno
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec
import pytest

from common.core.cell import Cell
from common.core.errors import LayercheckError, MachineError
from common.core.package import blame
from common.core.verdict import Cause, Environment, Verdict, unbuilt
from common.reports import failure_folder
from common.testing.harness import OUTCOME, VERDICT, Harness
from common.testing.selection import id_of, in_op_package, parameters


class Message(msgspec.Struct):
    """What rides on a test report."""

    cell: Cell
    verdict: Verdict | None = None
    environment: Environment | None = None
    files: dict[str, bytes] = {}  # the failure's folder, which may come from another machine
    fatal: str | None = None  # a fault of the machine, which ends the run


def op_of(path: Path) -> str:
    return path.parent.name if in_op_package(path) else path.stem.removeprefix("test_tf_")


def attach(item: pytest.Item, call: pytest.CallInfo[None], report: pytest.TestReport) -> None:
    if report.passed and report.when != "call":
        return
    harness, given = Harness.of(item.config), parameters(item)
    cell = given.get("layercheck_cell", harness.settings.cells[0])
    outcome, error = item.stash.get(OUTCOME, None), call.excinfo and call.excinfo.value
    if isinstance(error, MachineError) or getattr(error, "errno", None) == errno.ENOSPC:
        item.session.shouldstop = str(error)
        message = Message(cell, fatal=str(error))
    else:
        verdict = _verdict(item, report, error)
        if verdict.stage and verdict.status == "failed" and VERDICT not in item.stash:
            report.sections.append((f"stage {verdict.stage}", verdict.message))  # for plain pytest
        saved = ("failed", "known") if harness.settings.save_known else ("failed",)
        keep = outcome and verdict.findings and verdict.status in saved
        files = failure_folder.pack(outcome, verdict) if outcome and keep else {}
        message = Message(cell, verdict, outcome.environment if outcome else None, files)
    if outcome:
        del item.stash[OUTCOME]  # or every case's arrays would stay in memory
    report.layercheck = msgspec.to_builtins(message)  # type: ignore[attr-defined]


def _verdict(item: pytest.Item, report: pytest.TestReport, error: BaseException | None) -> Verdict:
    """The pipeline's verdict, unless the test itself skipped, failed or expected to fail."""
    name, op = id_of(item), op_of(item.path)
    verdict = item.stash.get(VERDICT, None) or Verdict(name, op, "passed")
    change = msgspec.structs.replace
    if report.skipped and hasattr(report, "wasxfail"):
        reason = report.wasxfail.removeprefix("reason: ") or "the test expects to fail"
        causes = verdict.causes or (Cause("xfail", "expected", reason),)
        return change(verdict, status="known", causes=causes, message=verdict.message or reason)
    if report.skipped:
        reason = report.longrepr[2] if isinstance(report.longrepr, tuple) else ""
        return Verdict(name, op, "skipped", message=reason.removeprefix("Skipped: "))
    if report.passed:
        return verdict if verdict.status == "passed" else Verdict(name, op, "passed")
    if error is None:  # a strict xfail that passed
        return change(verdict, status="fixed", message=report.longreprtext)
    return verdict if not verdict.green else unbuilt(name, op, explain(error, item.path))


def explain(error: BaseException, path: Path) -> str:
    """A fault in a test file, in one line that names the file."""
    if isinstance(error, pytest.Collector.CollectError) and error.__cause__:
        error = error.__cause__
    return str(error) if isinstance(error, LayercheckError) else blame(error, path)


class Recorder:
    """A pytest plugin that gathers verdicts by cell, and saves the folders of failures."""

    def __init__(self, out: Path, cell: Cell, strict: bool) -> None:
        self.out = out
        self.verdicts: dict[Cell, dict[str, Verdict]] = defaultdict(dict)
        self.environments: dict[Cell, Environment] = {}
        self.fatal: str | None = None
        self.on_verdict: Callable[[Verdict], None] = lambda _: None
        self._cell = cell
        self._strict = strict  # every test in the run is ours, so no failure may go unrecorded

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if self._strict and not report.passed:
            self._record(report)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if hasattr(report, "layercheck") or (self._strict and report.failed):
            self._record(report)

    def _record(self, report: Any) -> None:
        if hasattr(report, "layercheck"):
            message = msgspec.convert(report.layercheck, Message)
        else:  # xdist lost the worker, or the file skipped itself
            path = Path(report.fspath)
            op = path.parent.name if path.parts[:1] == ("ops",) else op_of(path)
            skip = Verdict(report.nodeid, op, "skipped", message=report.longreprtext)
            lost = unbuilt(report.nodeid, op, report.longreprtext, "reference")
            message = Message(self._cell, skip if report.skipped else lost)
        self.fatal = self.fatal or message.fatal
        if message.environment:
            self.environments.setdefault(message.cell, message.environment)
        if verdict := message.verdict:
            if message.files:
                folder = failure_folder.write(
                    self.out / message.cell.name, verdict.id, message.files
                )
                verdict = msgspec.structs.replace(verdict, folder=folder)
            earlier = self.verdicts[message.cell].get(verdict.id)
            if not earlier or earlier.green:  # two tests may take the same case
                self.verdicts[message.cell][verdict.id] = verdict
            self.on_verdict(verdict)

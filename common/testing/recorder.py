"""From pytest's reports to verdicts. With xdist, `attach` runs in the workers, and the
Recorder in the process that started them."""

import errno
import re
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import msgspec
import pytest

from common.core.cell import Cell
from common.core.environment import Environment
from common.core.errors import MachineError
from common.core.layout import ROOTS
from common.core.verdict import Verdict, unbuilt
from common.reports import saved_folders
from common.testing.harness import OUTCOME, VERDICT, Harness
from common.testing.judging import judge
from common.testing.selection import op_of, parameters


class Message(msgspec.Struct):
    """What rides on a test report."""

    cell: Cell
    verdict: Verdict | None = None
    environment: Environment | None = None
    files: dict[str, bytes] = {}  # the failure's folder, which may come from another machine
    fatal: str | None = None  # a fault of the machine, which ends the run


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
        verdict = judge(item, report, error)
        if outcome and harness.expectations:
            verdict = harness.expectations.judge(verdict, cell, outcome.environment)
        if not (verdict.green or report.failed):
            _fail(report, verdict)
        elif verdict.stage and verdict.status == "failed" and VERDICT not in item.stash:
            report.sections.append((f"stage {verdict.stage}", verdict.message))  # for plain pytest
        saved = ("failed", "known") if harness.settings.save_known else ("failed",)
        keep = outcome and verdict.findings and verdict.status in saved
        files = harness.packer.pack(outcome, verdict) if outcome and keep else {}
        message = Message(cell, verdict, outcome.environment if outcome else None, files)
    if outcome:
        del item.stash[OUTCOME]  # or every case's arrays would stay in memory
    report.layercheck = msgspec.to_builtins(message)  # type: ignore[attr-defined]


def _fail(report: pytest.TestReport, verdict: Verdict) -> None:
    """So that plain pytest says what our reports do."""
    report.outcome, report.longrepr = "failed", verdict.message
    vars(report).pop("wasxfail", None)


class Recorder:
    """A pytest plugin that gathers verdicts by cell, and saves the folders of failures."""

    def __init__(self, scratch: Callable[[Cell], Path], cell: Cell, strict: bool) -> None:
        self.verdicts: dict[Cell, dict[str, Verdict]] = defaultdict(dict)
        self.environments: dict[Cell, Environment] = {}
        self.fatal: str | None = None
        self.on_verdict: Callable[[str, Verdict], None] = lambda *_: None  # with the test's id
        self.on_first_answer: Callable[[Cell], object] = lambda _: None  # the cell is seen to work
        self._scratch = scratch  # where a cell's failures wait until the run is stored
        self._cell = cell
        self._strict = strict  # every test in the run is ours, so no failure may go unrecorded

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if not self._strict or report.passed:
            return
        if hasattr(report, "layercheck"):
            self._record(msgspec.convert(report.layercheck, Message))
        elif report.skipped:
            why = report.longrepr[2] if isinstance(report.longrepr, tuple) else report.longreprtext
            skip = Verdict(report.nodeid, _op(report), "skipped", message=why)
            self._record(Message(self._cell, skip))
        else:
            self._record(
                Message(self._cell, unbuilt(report.nodeid, _op(report), report.longreprtext))
            )

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if hasattr(report, "layercheck"):
            self._record(msgspec.convert(report.layercheck, Message), report.nodeid)
        elif self._strict and report.failed:
            self._record(Message(self._cell, _lost(report)), report.nodeid)

    def _record(self, message: Message, test: str | None = None) -> None:
        self.fatal = self.fatal or message.fatal
        if message.environment and message.cell not in self.environments:
            self.environments[message.cell] = message.environment
            self.on_first_answer(message.cell)
        if verdict := message.verdict:
            earlier = self.verdicts[message.cell].get(verdict.id)
            if not earlier or verdict.weight > earlier.weight:  # two tests may take the same case
                if message.files:
                    saved = saved_folders.write(
                        self._scratch(message.cell), verdict.id, message.files
                    )
                    verdict = msgspec.structs.replace(verdict, folder=saved)
                self.verdicts[message.cell][verdict.id] = verdict
            if test:
                self.on_verdict(test, verdict)


def _lost(report: pytest.TestReport) -> Verdict:
    """The verdict on a test whose xdist worker died. All that is left of it is its node id."""
    op = _op(report)
    if not _in_package(report):  # TensorFlow runs in that worker, and can crash
        return unbuilt(report.nodeid, op, report.longreprtext, "reference")
    case = re.search(rf"(?:toml::|\[)({op}-[\w.-]+)]?$", report.nodeid)
    message = "the pytest worker died during this case. If memory is short, try -n 0."
    return Verdict(case[1] if case else report.nodeid, op, "failed", message=message)


def _op(report: pytest.CollectReport | pytest.TestReport) -> str:
    path = Path(report.fspath)
    return path.parts[1] if _in_package(report) else op_of(path)


def _in_package(report: pytest.CollectReport | pytest.TestReport) -> bool:
    parts = Path(report.fspath).parts
    return len(parts) > 1 and parts[0] in ROOTS

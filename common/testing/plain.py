"""Under plain pytest, writes the same reports as `layercheck test` for the tests that are ours."""

import functools
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from common.testing.recorder import Recorder


class PlainReports:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._written: list[str] = []

    @functools.cached_property
    def _recorder(self) -> "Recorder":
        from common.core.cell import Cell
        from common.testing.recorder import Recorder

        return Recorder(self._config.invocation_params.dir / "out", Cell(), strict=False)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if hasattr(report, "layercheck"):
            self._recorder.pytest_runtest_logreport(report)

    def pytest_sessionfinish(self, exitstatus: int) -> None:
        if "_recorder" not in vars(self):
            return
        from common.core.verdict import UNKNOWN_ENVIRONMENT, Results
        from common.reports import results

        for cell, verdicts in self._recorder.verdicts.items():
            run = Results(
                cell=cell.name,
                environment=self._recorder.environments.get(cell, UNKNOWN_ENVIRONMENT),
                interrupted=exitstatus == pytest.ExitCode.INTERRUPTED,
                cases=list(verdicts.values()),
            )
            self._written.append(str(results.write(self._recorder.out, run)))

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        for path in self._written:
            terminalreporter.write_line(f"layercheck results: {path}")

"""Under plain pytest, writes the same reports as `layercheck test` for the tests that are ours."""

import functools
import secrets
import shlex
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

from common.core.cell import Cell
from common.core.environment import UNKNOWN_ENVIRONMENT
from common.core.errors import LayercheckError
from common.core.results import PackageOps, Results
from common.core.text import one_line
from common.testing.selection import op_folder

if TYPE_CHECKING:
    from common.targets.keys import SourceDigests
    from common.targets.workspace import Target
    from common.testing.recorder import Recorder


class PlainReports:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._id = secrets.token_hex(4)
        self._files: set[Path] = set()
        self._sources: dict[Target, SourceDigests] = {}
        self._lines: list[str] = []
        self._whole = True  # no test was lost before it could give a verdict

    @functools.cached_property
    def _recorder(self) -> "Recorder":
        from common.testing.recorder import Recorder

        recorder = Recorder(self._scratch, Cell(), strict=False)
        recorder.on_first_answer = functools.partial(self._store, finished=False)
        return recorder

    @functools.cached_property
    def _temporary(self) -> Path:
        folder = tempfile.TemporaryDirectory(prefix="layercheck-failures-")
        self._config.add_cleanup(folder.cleanup)
        return Path(folder.name)

    def _scratch(self, cell: Cell) -> Path:
        return self._temporary / cell.name / cell.device

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if hasattr(report, "layercheck"):
            self._note_source(self._config.rootpath / report.fspath)
            self._recorder.pytest_runtest_logreport(report)
        elif str(report.when) == "???":  # xdist speaks for a worker that died
            self._whole = False

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        self._whole &= not report.failed

    def pytest_sessionfinish(self, session: pytest.Session, exitstatus: int) -> None:
        if "_recorder" not in vars(self):
            return
        ended = exitstatus in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED)
        finished = ended and self._whole and not (session.shouldfail or session.shouldstop)
        for cell, verdicts in list(self._recorder.verdicts.items()):
            if verdicts:  # a cell that was refused has none
                self._lines.append(self._store(cell, finished=finished))

    def _store(self, cell: Cell, *, finished: bool) -> str:
        """Returns a line that says where the results are, or why they are not."""
        from common.core.layout import ops_folder_of
        from common.reports import origins, out_folder, results
        from common.targets.workspace import find_ops_folder

        homes = (ops_folder_of(target.folder) for target in self._sources)
        run = Results(
            cell=cell.name,
            environment=self._recorder.environments.get(cell, UNKNOWN_ENVIRONMENT),
            id=self._id,
            selection=shlex.join(["pytest", *map(str, self._config.invocation_params.args)]),
            origin=origins.now(next(homes, find_ops_folder()), self._sources, self._files),
            families={target.op: target.family for target in self._sources},
            subjects={t.op: PackageOps(t.label, t.ops) for t in self._sources},
            interrupted=not finished,
            cases=list(self._recorder.verdicts[cell].values()),
        )
        folder = self._config.invocation_params.dir / "out" / cell.name
        try:
            out_folder.store(folder, run, self._scratch(cell))
        except (LayercheckError, OSError) as error:
            return f"layercheck could not store its results: {error}"
        return f"layercheck results: {folder / results.FILE_NAME}"

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        for line in self._lines:
            terminalreporter.write_line(one_line(line))

    def _note_source(self, path: Path) -> None:
        from common.targets import keys
        from common.targets.workspace import intact_test_target

        folder = None if path in self._files else op_folder(path)
        if folder and (target := intact_test_target(folder)):
            self._sources[target] = keys.verdict_sources(target)
        self._files.add(path)

"""The pytest plugin. entry/layercheck_pytest.py loads it into the runs that hold tests of ours."""

import contextlib
import functools
from collections import defaultdict
from collections.abc import Callable, Generator
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec
import pytest

from common.core.cell import Cell
from common.core.errors import BuildError, MachineError
from common.core.frontend import NEW
from common.testing import collect, lost, selection, variables
from common.testing.settings import OPTION, Settings

pytest_plugins = ["common.upstream.plugin"]


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("layercheck").addoption(OPTION, help="set by the layercheck command")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "precommit: in the tier that runs before a commit")
    config.addinivalue_line("markers", "nightly: in the tier that holds the whole sweep")
    if not config.getoption(OPTION) and not hasattr(config, "workerinput"):
        from common.testing.plain import PlainReports

        config.pluginmanager.register(PlainReports(config))


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    folder = file_path.parent
    ours = file_path.name == collect.ANCHOR and _package_of(file_path, parent.config) == folder
    if ours and Settings.of(parent.config).bench_log:
        from common.bench.described import DescribedWorkloads

        return DescribedWorkloads.from_parent(parent, path=file_path)
    if ours and not collect.own_test_file(folder).is_file():
        return collect.PackageCases.under(parent, folder)
    return None


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(
    collector: pytest.Collector,
) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
    is_file = isinstance(collector, pytest.File)
    folder = _package_of(collector.path, collector.config) if is_file else None
    if folder is None:
        return (yield)
    from common.targets import undeclared

    variables.before_openvino()
    undeclared.refuse()
    report = yield
    if report.passed and isinstance(collector, pytest.Module):
        report.result += lost.in_op_file(collector, report.result)
        if collector.path == collect.own_test_file(folder):
            report.result.append(collect.PackageCases.under(collector, folder))
    return report


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    """Gives an op's test its cases, and any test of ours its cells."""
    if "layercheck_cell" not in metafunc.fixturenames:
        return
    path = metafunc.definition.path
    folder = selection.op_folder(path)
    if folder and folder != path.parent and "check_case" in metafunc.fixturenames:
        raise pytest.Collector.CollectError from BuildError(f"Move {path} up into {folder}.")
    if folder and "case" in metafunc.fixturenames:
        if module := metafunc.definition.getparent(pytest.Module):
            module.stash[collect.TAKEN] = True
        tests = [
            pytest.param(case, cell, id=name, marks=collect.marks(case))
            for name, case, cell in collect.cases_to_run(metafunc.config, folder)
        ]
        metafunc.parametrize(("case", "layercheck_cell"), tests)
    else:
        cells = _cells_of(metafunc)
        hidden = len(cells) == 1 and folder
        ids: list[Any] = [pytest.HIDDEN_PARAM] if hidden else [*map(collect.cell_id, cells)]
        metafunc.parametrize("layercheck_cell", cells, ids=ids)


def _cells_of(metafunc: pytest.Metafunc) -> list[Cell]:
    """Plain pytest has no flag for TFLite, so there a TFLite test takes its own frontend."""
    cells, own = (
        Settings.of(metafunc.config).cells,
        getattr(metafunc.cls, "_layercheck_frontend", NEW),
    )
    if metafunc.config.getoption(OPTION) or not own.reads_tflite:
        return list(cells)
    return [replace(c, frontend=own) if c.precision in own.precisions else c for c in cells]


@pytest.fixture
def check_case(request: pytest.FixtureRequest, layercheck_cell: Cell) -> Callable[[Any], None]:
    from common.testing.harness import Harness

    def check(case: Any) -> None:
        request.node.stash.setdefault(collect.CHECKED, []).append(case.id)
        Harness.of(request.config).check(request.node, case, layercheck_cell)

    return check


@pytest.fixture
def measure(request: pytest.FixtureRequest, benchmark: Any) -> Callable[[Any, str], None]:
    from common.bench.measure import measure

    return functools.partial(measure, request.node, benchmark)


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    if config.getoption(OPTION):
        settings = Settings.of(config)
        items[:] = selection.choose(items, settings)
        # FP32 starts at the front of the list and FP16 at the back. Run side by side, each then
        # finds the conversions that the other has already cached for its second half.
        if settings.build_key and settings.cells[0].precision.compressed:
            items.reverse()


@pytest.hookimpl(tryfirst=True)
def pytest_runtestloop(session: pytest.Session) -> None:
    """Builds the missing references first, so that TensorFlow's memory is free for OpenVINO."""
    cases: dict[Path, dict[str, Any]] = defaultdict(dict)
    for item in session.items:
        if case := selection.case_of(item):
            cases[item.path.parent][case.id] = case
    if not cases or session.config.option.collectonly:
        return
    from common.testing.harness import Harness

    harness = Harness.of(session.config)
    with contextlib.suppress(MachineError, OSError):  # the first test meets it again, and says so
        harness.build_references({op: list(wanted.values()) for op, wanted in cases.items()})
    harness.release_tensorflow()


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if _compares(item):
        from common.testing.recorder import attach

        attach(item, call, report)
    return report


def _compares(item: pytest.Item) -> bool:
    """Whether the test is one of ours that ends in a verdict. A benchmark ends in a timing."""
    if "measure" in getattr(item, "fixturenames", ()) and selection.in_op_package(item.path):
        return False
    if item.config.getoption(OPTION):
        return not Settings.of(item.config).bench_log
    return "layercheck_cell" in selection.parameters(item) or bool(
        _package_of(item.path, item.config)
    )


def _package_of(path: Path, config: pytest.Config) -> Path | None:
    """Plain pytest may also meet another tool's ops/, in which no folder has cases."""
    folder = selection.op_folder(path)
    ours = folder and (config.getoption(OPTION) or any(folder.parent.glob("*/cases.py")))
    return folder if ours else None


def pytest_exception_interact(
    node: pytest.Item | pytest.Collector, call: pytest.CallInfo[Any], report: Any
) -> None:
    """Puts a file that cannot be collected into one line."""
    if isinstance(node, pytest.Collector) and call.excinfo and node.config.getoption(OPTION):
        from common.core.layout import label
        from common.core.verdict import unbuilt
        from common.testing.judging import explain
        from common.testing.recorder import Message

        op, path = selection.op_of(node.path), node.path
        folder = selection.op_folder(path)
        name = f"{label(folder)}:test" if folder else node.nodeid
        verdict = unbuilt(name, op, explain(call.excinfo.value, path))
        report.layercheck = msgspec.to_builtins(Message(Settings.of(node.config).cells[0], verdict))

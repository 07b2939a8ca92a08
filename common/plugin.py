"""The pytest plugin. Installing layercheck loads it into every pytest run, so it imports late."""

import functools
from collections import defaultdict
from collections.abc import Callable, Generator
from pathlib import Path
from typing import Any

import msgspec
import pytest

from common.core.cell import Cell
from common.core.errors import LayercheckError, MachineError
from common.testing import selection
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


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    """Gives an op's test its cases, and any test of ours its cells."""
    if "layercheck_cell" not in metafunc.fixturenames:
        return
    path = metafunc.definition.path
    if "case" in metafunc.fixturenames and selection.in_op_package(path):
        from common.testing.harness import Harness

        harness = Harness.of(metafunc.config)
        # Not for the legacy frontend, whose worker would be in memory beside TensorFlow's.
        if harness.settings.cells[0].frontend == "new":
            harness.pipeline.warm_up(harness.settings.cells[0])
        try:
            cases = selection.worth_collecting(
                harness.op(path.parent).package.cases, harness.settings
            )
        except LayercheckError as error:
            raise pytest.Collector.CollectError(str(error)) from error
        marks = {"precommit": [pytest.mark.precommit], "nightly": []}
        metafunc.parametrize(
            "case",
            [pytest.param(c, id=c.id, marks=[pytest.mark.nightly, *marks[c.tier]]) for c in cases],
        )
    cells = Settings.of(metafunc.config).cells
    hidden = len(cells) == 1 and selection.in_op_package(path)
    ids: list[Any] = [f"ie_device:{c.device}-precision:{c.precision}" for c in cells]
    metafunc.parametrize("layercheck_cell", cells, ids=[pytest.HIDDEN_PARAM] if hidden else ids)


@pytest.fixture
def check_case(request: pytest.FixtureRequest, layercheck_cell: Cell) -> Callable[[Any], None]:
    from common.testing.harness import Harness

    return lambda case: Harness.of(request.config).check(request.node, case, layercheck_cell)


@pytest.fixture
def measure(request: pytest.FixtureRequest, benchmark: Any) -> Callable[[Any, str], None]:
    from common.bench.measure import measure

    return functools.partial(measure, request.node, benchmark)


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    if config.getoption(OPTION):
        items[:] = selection.choose(items, Settings.of(config))


@pytest.hookimpl(tryfirst=True)
def pytest_runtestloop(session: pytest.Session) -> None:
    """Builds the missing references first, so that TensorFlow is gone before OpenVINO starts."""
    cases: dict[Path, dict[str, Any]] = defaultdict(dict)
    for item in session.items:
        if case := selection.case_of(item):
            cases[item.path.parent][case.id] = case
    if not cases or session.config.option.collectonly:
        return
    from common.testing.harness import Harness

    harness = Harness.of(session.config)
    try:
        for folder, wanted in cases.items():
            op = harness.op(folder)
            op.references.build(list(wanted.values()), op.target.timeout)
    except (MachineError, OSError):
        pass  # the first test meets it again, and reports it
    harness.pipeline.release_tensorflow()


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if item.config.getoption(OPTION) or "layercheck_cell" in selection.parameters(item):
        from common.testing.recorder import attach

        attach(item, call, report)
    return report


def pytest_exception_interact(
    node: pytest.Item | pytest.Collector, call: pytest.CallInfo[Any], report: Any
) -> None:
    """Puts a file that cannot be collected into one line."""
    if isinstance(node, pytest.Collector) and call.excinfo and node.config.getoption(OPTION):
        from common.core.verdict import unbuilt
        from common.testing.recorder import Message, explain, op_of

        op, path = op_of(node.path), node.path
        name = f"//ops/{op}:test" if selection.in_op_package(path) else node.nodeid
        verdict = unbuilt(name, op, explain(call.excinfo.value, path))
        report.layercheck = msgspec.to_builtins(Message(Settings.of(node.config).cells[0], verdict))

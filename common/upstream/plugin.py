"""The options, fixtures and markers that upstream's test files expect from pytest."""

import gc
import traceback
from collections import Counter, defaultdict
from collections.abc import Generator, Mapping
from pathlib import Path
from types import FrameType
from typing import Any

import pytest

from common.core.cell import Cell
from common.core.errors import LayerTestWarning
from common.core.frontend import LEGACY, NEW
from common.core.layout import INSTALL_ROOT
from common.testing import lost, variables
from common.testing.selection import in_op_package, parameters
from common.testing.settings import OPTION, Settings

MARKERS = (
    "precommit_tf_fe: the older name for precommit",
    "timeout: accepted from upstream's files; layercheck has its own timeouts",
    "special_xfail(args, reason): may fail when the test's parameters include args",
)


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("layercheck").addoption
    add("--use_legacy_frontend", action="store_true", help="convert with Model Optimizer")
    add("--use_new_frontend", action="store_true", help="the default")
    add("--ir_version", type=int, default=11, help="passed to the tests; no effect")
    add("--api_2", action="store_true", help="always on")


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    """Upstream's conftest.py files set up its own harness, so they are not loaded."""
    start = early_config.invocation_params.dir
    for argument in early_config.known_args_namespace.file_or_dir or ["."]:
        path = start / argument.partition("::")[0]
        for folder in (path, *path.resolve().parents):
            if (folder / "common/layer_test_class.py").is_file() and folder != INSTALL_ROOT:
                for conftest in folder.glob("**/conftest.py"):
                    early_config.pluginmanager.set_blocked(str(conftest.resolve()))
                early_config.known_args_namespace.noconftest = True


def pytest_configure(config: pytest.Config) -> None:
    for marker in MARKERS:
        config.addinivalue_line("markers", marker)
    if config.getoption("--use_legacy_frontend") and config.getoption("--use_new_frontend"):
        raise pytest.UsageError("Give --use_legacy_frontend or --use_new_frontend, not both.")
    if not hasattr(config, "workerinput"):
        config.pluginmanager.register(_SkipWatcher(config))


@pytest.fixture
def ie_device(layercheck_cell: Cell) -> str:
    return layercheck_cell.device


@pytest.fixture
def precision(layercheck_cell: Cell) -> str:
    return layercheck_cell.precision.name


@pytest.fixture
def use_legacy_frontend(layercheck_cell: Cell) -> bool:
    return layercheck_cell.frontend == LEGACY


@pytest.fixture
def use_new_frontend(layercheck_cell: Cell) -> bool:
    return layercheck_cell.frontend == NEW


@pytest.fixture
def use_old_api() -> bool:
    return False


@pytest.fixture
def api_2() -> bool:
    return True


@pytest.fixture
def ir_version(request: pytest.FixtureRequest) -> int:
    return int(request.config.getoption("--ir_version"))


@pytest.fixture
def temp_dir(tmp_path: Path) -> str:
    return str(tmp_path)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    for item in items:
        if item.get_closest_marker("precommit_tf_fe"):
            item.add_marker("precommit")
        for marker in list(item.iter_markers("special_xfail")):
            given = parameters(item)
            if cell := given.get("layercheck_cell"):
                legacy = cell.frontend == LEGACY
                given = {"ie_device": cell.device_kind, "precision": cell.precision.name, **given}
                given |= {"use_legacy_frontend": legacy, "use_new_frontend": not legacy}
            if _includes(given, marker.kwargs.get("args", {})):
                item.add_marker(pytest.mark.xfail(reason=marker.kwargs.get("reason", "")))


def _includes(whole: Any, part: Any) -> bool:
    if isinstance(part, Mapping) and isinstance(whole, Mapping):
        return all(key in whole and _includes(whole[key], part[key]) for key in part)
    return (whole == part) is True


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(
    collector: pytest.Collector,
) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
    if not isinstance(collector, pytest.Module):
        return (yield)
    source = collector.path.read_bytes()
    if not _is_layer_test(collector, source):
        return (yield)
    from common.testing.harness import Harness

    harness = Harness.of(collector.config)  # first, as it reads what the next lines remove
    variables.before_openvino()
    variables.before_tensorflow()
    for strings in {False, b"tf.string" in source}:  # while the file imports TensorFlow
        harness.pipeline.openvino.warm_up(harness.settings.cells[0], strings)
    report = yield
    gc.freeze()  # or every full collection walks all of TensorFlow
    if report.passed and not in_op_package(collector.path):
        report.result += lost.in_upstream_file(collector, bool(collector.config.getoption(OPTION)))
    return report


@pytest.hookimpl(wrapper=True)
def pytest_pyfunc_call(pyfuncitem: pytest.Function) -> Generator[None, object, object]:
    __tracebackhide__ = True
    try:
        return (yield)
    except Exception as error:
        if not getattr(pyfuncitem.cls, "_layercheck_keras", False):
            raise
        from common.upstream import keras2

        keras2.retry(pyfuncitem, error)
        return True


def _is_layer_test(module: pytest.Collector, source: bytes) -> bool:
    """Any file given to `layercheck test` is. Under plain pytest, its text has to show it."""
    given = module.config.getoption(OPTION) and not in_op_package(module.path)
    if given and not Settings.of(module.config).bench_log:
        return True
    return b"_layer_test_class" in source or (b"._test(" in source and b"ie_device" in source)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_makereport(item: pytest.Item, call: pytest.CallInfo[None]) -> None:
    """Ends a traceback where it enters TensorFlow, whose huge modules pytest is slow to parse."""
    whole = item.config.getoption("fulltrace", False)  # an xdist worker has no such flag
    ours = "layercheck_cell" in parameters(item) and not whole
    step = call.excinfo.tb if ours and call.excinfo else None
    while step and (following := step.tb_next):
        if all(_in_tensorflow(frame) for frame, _ in traceback.walk_tb(following)):
            step.tb_next = None
        step = step.tb_next


def _in_tensorflow(frame: FrameType) -> bool:
    return str(frame.f_globals.get("__name__")).startswith("tensorflow.")


class _SkipWatcher:
    """Warns of a test that checked nothing, because every one of its cases skipped."""

    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._statuses: dict[str, Counter[str]] = defaultdict(Counter)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        verdict = getattr(report, "layercheck", {}).get("verdict")
        if verdict and verdict["id"] == report.nodeid:  # an op's cases say why they skip
            self._statuses[report.nodeid.partition("[")[0]][verdict["status"]] += 1

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self) -> None:
        for test, statuses in self._statuses.items():
            if statuses.keys() == {"skipped"}:
                text = f"{test}: every case skipped ({statuses.total()}), so it checked nothing."
                self._config.issue_config_time_warning(LayerTestWarning(text), stacklevel=1)

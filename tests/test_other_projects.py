"""An installed layercheck joins the pytest runs that hold its tests, and changes no other."""

import sys

import pytest
from helpers import BIN, NEGATE, write

OWN_NAMES = ("common", "ops", "patterns", "tests")
CONFTEST = """
def pytest_addoption(parser):
    parser.addoption("--ir_version", default="mine")
    parser.addoption("--use_legacy_frontend")
"""
TEST = f"""
import importlib, importlib.util, sys

def test_its_packages_are_its_own():
    for name in {OWN_NAMES}:
        assert importlib.import_module(name + ".mine").NAME == name
        assert len(set(sys.modules[name].__path__)) == 1

def test_nothing_is_added(request):
    assert request.config.getoption("--ir_version") == "mine"
    assert "precommit" not in str(request.config.getini("markers"))
    assert "layercheck" not in sys.modules
    assert not any(map(importlib.util.find_spec, ["noxfile", "benchmarks"]))
"""
LAYER_TEST = "from common.tf_layer_test_class import CommonTFLayerTest\n"
PACKAGE = {f"ops/negate/{name}": text for name, text in NEGATE.items()}
CHECKOUT = {
    "common/layer_test_class.py": "",
    "tensorflow_tests/test_tf_Abs.py": LAYER_TEST,
    "onnx_tests/test_abs.py": "from common.onnx_layer_test_class import X\nself._test(ie_device)",
}


@pytest.mark.parametrize("with_init", [True, False])
def test_a_project_with_our_names_runs_as_without_layercheck(space, with_init):
    for name in OWN_NAMES:
        write(space.folder / name / "mine.py", f"NAME = {name!r}")
        if with_init:
            write(space.folder / name / "__init__.py", "")
    write(space.folder / "ops/x/BUILD.toml", "another tool's")
    write(space.folder / "ops/x/test_x.py", "def test_compares_nothing(): ...")
    write(space.folder / "conftest.py", CONFTEST)
    write(space.folder / "tests/test_it.py", TEST)
    done = space.call(BIN / "pytest", "--use_legacy_frontend", "yes")
    assert (done.code, "3 passed" in done.text, done.out.exists()) == (0, True, False), done.text


def test_common_is_there_only_for_a_program_that_imports_layercheck(space):
    script = (
        "from importlib.util import find_spec as find; print(find('common'), find('ops'));"
        "import layercheck, common.core.errors"
    )
    done = space.call(sys.executable, "-c", script)
    assert (done.code, done.text) == (0, "None None\n")


def test_another_tools_ops_folder_is_passed_over_beside_ours(space):
    space.add_op()
    write(space.folder / "other/ops/x/BUILD.toml", "another tool's")
    done = space.call(BIN / "pytest", "--collect-only")
    assert (done.code, "4 tests collected" in done.text) == (0, True), done.text


class Probe:
    """Ends a pytest run once its plugins are settled."""

    @pytest.hookimpl(tryfirst=True)
    def pytest_cmdline_main(self, config):
        self.joined = config.pluginmanager.has_plugin("layercheck")
        return 0

    def pytest_addoption(self, parser):
        self.parser = parser

    @pytest.hookimpl(trylast=True)
    def pytest_load_initial_conftests(self):
        self.parser.addoption("--source")  # as late as a conftest's


@pytest.mark.parametrize(
    ("files", "arguments", "joins"),
    [
        (PACKAGE, "", True),
        (PACKAGE, "ops/negate/", True),
        (PACKAGE | {"ops/broken/BUILD.toml": ""}, "ops/broken", True),
        (PACKAGE, "-p no:layercheck", False),
        (PACKAGE, "--ignore ops", False),
        (PACKAGE, "--ignore-glob */negate", False),
        (PACKAGE | {"pytest.ini": "[pytest]\ntestpaths = tests", "tests/a.py": ""}, "", False),
        (PACKAGE | {"common/mine.py": ""}, "", False),
        (PACKAGE | {"common/mine.py": ""}, "ops", True),
        ({"ops/x/BUILD.toml": "", "ops/x/cases.py": "from common import mine"}, "", False),
        (CHECKOUT, "", True),
        (CHECKOUT, "--use_legacy_frontend tensorflow_tests", True),
        (CHECKOUT, "--ir_version 11", True),
        (CHECKOUT, "tensorflow_tests/test_tf_Abs.py::TestAbs", True),
        (CHECKOUT, "onnx_tests", False),
        (CHECKOUT, "onnx_tests --source tensorflow_tests", False),
        ({"base.py": LAYER_TEST, "test_a.py": "from base import B\nself._test()"}, "", True),
        ({"test_a.py": f"\ufeff{LAYER_TEST}".replace("\n", "\r\n")}, "", True),
        ({"env/pyvenv.cfg": "", "env/test_a.py": LAYER_TEST}, "", False),
        ({"build/test_a.py": LAYER_TEST}, "", False),
    ],
)
def test_which_runs_layercheck_joins(tmp_path, monkeypatch, files, arguments, joins):
    for name, text in files.items():
        write(tmp_path / name, text)
    (tmp_path / "loop").symlink_to(tmp_path)
    monkeypatch.chdir(tmp_path)
    only_ours = ["--disable-plugin-autoload", "--assert=plain", "-s", "-p", "layercheck_pytest"]
    assert pytest.main([*only_ours, *arguments.split()], [probe := Probe()]) == 0
    assert probe.joined == joins

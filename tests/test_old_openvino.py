"""Releases that are too old are refused, and a fault of layercheck's is no verdict on OpenVINO."""

import pytest
from helpers import BIN, write

from common.core.environment import Environment
from common.core.errors import MachineError, UsageError
from common.core.files import write_json
from common.core.results import Results
from common.core.verdict import Verdict
from common.sessions import bisect, launch
from common.sessions.builds import Build
from common.sessions.request import Request

TOO_OLD = "OpenVINO 2023.2.0 is too old for layercheck, which needs 2023.3 or later"

# As when a release lacks a name that layercheck uses.
WITHOUT_A_NAME = """
    import sys
    if "common.engines.frontends.new" in sys.orig_argv:
        import openvino
        del openvino.save_model
    """


@pytest.mark.parametrize("typed", ["test", "model model.pb"])
def test_a_command_refuses_an_old_release(space, typed):
    space.add_op()
    write(space.folder / "model.pb", "never read")
    write(space.folder / "old/openvino/__init__.py", "get_version = lambda: '2023.2.0-13089-cfd'")
    write(space.folder / "old/tensorflow/__init__.py", "")  # only to save importing the real one
    done = space.run(*typed.split(), env={"PYTHONPATH": str(space.folder / "old")})
    assert (done.code, f"error: {TOO_OLD}" in done.text) == (36, True), done.text


def test_a_session_refuses_one_before_it_installs_anything(tmp_path, monkeypatch):
    monkeypatch.setattr(launch, "prepare", None)
    monkeypatch.setenv("UV_OFFLINE", "1")
    wheel = write(tmp_path / "openvino-2023.2.0-py3-none-any.whl", "")
    write(tmp_path / "new/openvino-2025.0.0-py3-none-any.whl", "")
    for build in ("2023.2", str(wheel)):
        with pytest.raises(UsageError, match=TOO_OLD):
            Build.parse(build)
    for builds in (["2025.0.0", "2023.2.0"], [str(tmp_path)]):
        with pytest.raises(UsageError, match=TOO_OLD):
            bisect.run(Request.parse(["negate-first", *builds]))
    assert Build.parse("2023.3").openvino == "openvino==2023.3.0"


def test_compare_calls_nothing_fixed_since_an_old_release(space):
    for side, release in [("before", "2023.2.0-13089"), ("after", "2026.4.1")]:
        where, cases = Environment(release, None, "CPU"), [Verdict("op-a", "op", "passed")]
        (space.folder / side).mkdir()
        run = Results(cell="cpu-fp32-new", environment=where, cases=cases)
        write_json(space.folder / side / "results.json", run)
    done = space.run("compare", "before", "after")
    assert (done.code, TOO_OLD in done.text) == (2, True), done.text


def test_our_own_error_is_no_verdict_and_bisect_passes_over_it(space, monkeypatch):
    space.add_op()
    start = write(space.folder / "start/sitecustomize.py", WITHOUT_A_NAME).parent
    variables = space.variables({"PYTHONPATH": str(start)})
    monkeypatch.setattr(launch, "prepare", lambda *_: (BIN / "layercheck", variables))
    monkeypatch.chdir(space.folder)
    said = r"says nothing of OpenVINO: AttributeError: .*'save_model'.*ov_run:\d+"
    with pytest.raises(MachineError, match=said):
        bisect._try(Request.parse([]), ["test", "negate", "--case=negate-first", "-n0"])

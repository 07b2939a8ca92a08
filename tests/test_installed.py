"""Outside the checkout: a wheel, run on the OpenVINO and TensorFlow of another environment."""

import os
import re
import shlex
import sysconfig

import pytest
from helpers import BIN, OPS, PATTERNS, ROOT, Workspace, write


@pytest.fixture(scope="module")
def place(tmp_path_factory):
    place = tmp_path_factory.mktemp("installed")
    space = Workspace(place, place / "cache")
    for command in (
        ["build", "--wheel", "--out-dir", place, ROOT],
        ["venv", "-p", BIN / "python", place / "env"],
    ):
        assert space.call(BIN / "uv", *command).code == 0
    (wheel,) = place.glob("*.whl")
    assert (
        space.call(BIN / "uv", "pip", "install", "-p", place / "env", "--no-deps", wheel).code == 0
    )
    # Borrowed as a plain path, so that the editable install beside the engines stays out of it.
    (packages,) = place.glob("env/lib/*/site-packages")
    write(packages / "engines.pth", sysconfig.get_path("purelib"))
    return place


def test_the_wheel_runs_its_ops_in_an_empty_folder(space, place):
    (packages,) = place.glob("env/lib/*/site-packages")
    (record,) = packages.glob("layercheck-*/RECORD")
    tops = {re.split("[-./]", line)[0] for line in record.read_text().splitlines()}
    assert tops == {"", "layercheck", "layercheck_home", "layercheck_pytest"}  # "" is ../../bin
    script = "import layercheck, common; print(common.__file__)"
    where = space.call(place / "env/bin/python", "-c", script)
    assert where.text.startswith(str(packages))
    done = space.run("test", "eye", "top_k", bin=place / "env/bin")
    assert done.code == 0, done.text
    assert {c["op"] for c in done.cases().values() if c["status"] == "passed"} == {"eye", "top_k"}
    assert len(space.run("query", bin=place / "env/bin").text.split()) == 2 * len(OPS + PATTERNS)
    assert space.run("report", bin=place / "env/bin").code == 0
    space.add_op()
    assert space.run("query", bin=place / "env/bin").text == "//ops/negate:test\n"
    assert space.run("query", "eye:test", bin=place / "env/bin").text == "//ops/eye:test\n"
    both = space.run("query", "--with-shipped", bin=place / "env/bin")
    assert len(both.text.split()) == 2 * len(OPS + PATTERNS) + 1


def test_a_team_gates_a_fix_and_a_break(space, place):
    """The steps of docs/gate.md, on two translators that really are replaced."""
    mended, broken = "div-witness-negative-quotient", "softsign-float32-3x4x5"
    gate = ["test", "div", "softsign", "-n0", f"--case={mended}", f"--case={broken}"]

    def run(merged, *arguments):
        env = {"PYTHONPATH": str(ROOT / "tests/pull_requests"), "OV_PULL_REQUESTS": merged}
        return space.run(*arguments, env=env, bin=place / "env/bin")

    def printed(done, opening):
        return shlex.split(re.search(rf"{opening}: layercheck (.*)", done.text)[1])

    write(space.folder / "gate.json", '{"schema": 1, "cells": {}}')
    gate += ["--expect", "gate.json"]
    done = run("mend", *gate)
    assert (done.code, f"better: {mended} passes" in done.text) == (0, True), done.text
    assert run("mend", *printed(done, "run")).code == 0
    assert f'"{mended}": {{"fails": []}}' in (space.folder / "gate.json").read_text()
    done = run("mend", *gate)
    assert (done.code, "better" in done.text, done.cached_ops()) == (0, False, {"softsign"})

    done = run("break", *gate)  # on a branch that also loses the fix
    assert (done.code, set(done.statuses().values())) == (3, {"failed"}), done.text
    assert "expects it to pass" in done.text
    assert printed(done, "rerun")[-2:] == ["--expect", "gate.json"]
    folder = f"out/cpu-fp32-new/failures/{broken}"
    assert "Part at fault: translator" in run("break", "blame", folder).text
    exported = ["test", f"{folder}/regression.py", "--out", "exported"]
    assert [run(merged, *exported).code for merged in ("break", "")] == [3, 0]

    assert run("break", "accept", "--expect", "gate.json").code == 0
    assert mended not in (space.folder / "gate.json").read_text()
    done = run("break", *gate, "--precision", "FP32,FP16")  # only one of them was accepted
    assert re.search(r"total +2 known +1 known, 1 failed", done.text), done.text
    assert done.code == 3


def test_the_wheel_installs_other_builds_in_the_users_cache(space, place):
    for number in (1, 2):
        write(space.folder / f"wheels/openvino-2030.{number}.0-py3-none-any.whl", "cut short")
    env = {"XDG_CACHE_HOME": str(space.folder / "home"), "PATH": f"{BIN}:{os.environ['PATH']}"}
    done = space.run("bisect", "eye-any", "wheels", env=env, bin=place / "env/bin")
    assert (done.code, done.text.count("passed over. Cannot install")) == (36, 2), done.text
    assert f"Installing {space.folder}/home/layercheck/environments/" in done.text
    for typed, said in [
        ("bisect", "layercheck bisect FOLDER_OR_CASE"),
        ("compare 2026.4.1", "layercheck compare OLD NEW"),
        ("upstream", "layercheck test PATH"),
        ("test --changed-since main", "--checkout"),
        ("bench --precision FP32,FP16", "takes one precision"),
    ]:
        done = space.run(*typed.split(), bin=place / "env/bin")
        assert (done.code, said in done.text, "nox -s" in done.text) == (2, True, False), done.text

"""A saved failure: replay, repro.py, and folders that cannot be trusted."""

import importlib.util
import json
import shutil
import sys
from pathlib import Path

import pytest
from helpers import planted, write

CASE = "matmul-float32-6x1-kind_rank2-columns_5"
FAULT = planted("matmul:one_per_cent")


@pytest.fixture
def saved(space):
    done = space.run("test", "matmul", "--case", CASE, env=FAULT)
    return done.out / "cpu-fp32-new" / done.cases()[CASE]["folder"]


@pytest.fixture
def bare(space):
    """Runs Python with OpenVINO and NumPy, and with neither layercheck nor TensorFlow."""
    packages = Path(importlib.util.find_spec("numpy").origin).parents[1]
    folder = space.folder / "bare"
    folder.mkdir()
    for name in ("numpy", "numpy.libs", "openvino", "openvino_telemetry"):
        (folder / name).symlink_to(packages / name)
    return lambda *words: space.call(sys.executable, "-S", *words, env={"PYTHONPATH": str(folder)})


def test_replay_fails_while_the_fault_stands_and_runs_no_code_from_the_folder(space, saved):
    for name in ("repro.py", "extension.py", "sitecustomize.py", "conftest.py"):
        write(saved / name, "raise SystemExit(99)")
    assert space.run("replay", f"{saved}/", env=FAULT).code == 3
    no_tensorflow = write(space.folder / "hidden/tensorflow.py", "import os; os.abort()").parent
    done = space.run("replay", saved, "--precision", "fp16", env={"PYTHONPATH": str(no_tensorflow)})
    assert (done.code, f"PASSED {CASE} in cpu-fp16-new" in done.text) == (0, True)


def test_repro_needs_only_openvino_and_numpy(space, saved, bare):
    assert "No module named 'common'" in bare("-c", "import common").text
    assert "agrees with TensorFlow" in bare(saved / "repro.py").text
    real = "matmul-rank2-int32-3x5-5x4-large"
    done = space.run("test", "matmul", "--case", real, "--save-known")
    folder = done.out / "cpu-fp32-new" / done.cases()[real]["folder"]
    script = bare(folder / "repro.py")
    assert (script.code, "product:0: wrong values" in script.text) == (1, True)
    assert done.results()["environment"]["openvino"] in (folder / "report.md").read_text()


def test_a_case_that_passes_again_loses_its_folder(space, saved):
    assert space.run("test", "matmul", "--case", CASE).code == 0
    assert not saved.exists()


def test_damaged_oversized_and_newer_folders_are_refused(space, saved):
    def edit(path, **changes):
        path.write_text(json.dumps({**json.loads(path.read_text()), **changes}))

    def enlarge(path):
        with path.open("r+b") as file:
            file.truncate(3 << 30)

    for name, harm, said in [
        ("graph.pb", lambda path: path.write_bytes(b"other"), "does not match its checksum"),
        ("inputs.npz", Path.unlink, "inputs.npz is missing"),
        ("expected.npz", enlarge, "over the limit of 2 GiB"),
        ("failure.json", lambda path: path.write_text("[" * 100_000), "is damaged"),
        ("failure.json", lambda path: edit(path, schema=2), "newer than this layercheck"),
        ("reference.json", lambda path: edit(path, extension="../../x"), "is damaged"),
        ("reference.json", lambda path: edit(path, extension="theirs"), "runs no code"),
    ]:
        copy = shutil.copytree(saved, space.folder / "copy")
        harm(copy / name)
        done = space.run("replay", copy)
        assert (done.code, said in done.text) == (2, True), done.text
        shutil.rmtree(copy)


def test_repro_does_not_call_a_new_answer_right_where_the_op_leaves_a_choice(space, bare):
    """Two unseeded draws are equal, though never the same as in the saved run."""
    case = "random_uniform-witness-equal-nodes-merged"
    done = space.run("test", "random_uniform", "--case", case, "--save-known")
    script = bare(done.out / "cpu-fp32-new" / done.cases()[case]["folder"] / "repro.py")
    assert (script.code, "`layercheck replay`" in script.text) == (4, True), script.text

"""The commands and the failure folders in the TFLite cells."""

import shutil
import sys

import numpy as np
import pytest
from helpers import ROOT

from common.mutate.steps import moved
from common.targets.workspace import packages_of_builtins

INT8 = "cpu-int8-tflite"
OFF_BY_ONE = "layer_clamp-witness-quantised-limit-truncated-per_tensor"
SUBTRACT = "lambda x, y: {'z': tf.raw_ops.Sub(x=x, y=y)}"
PAIR = "x=Tensor(['float32'], shapes=[(3, 5)]), y=Broadcast(options=['same']), rounds=True"
WRITING = """
    def write(file, x, y):
        file.operator("RANK", [x], [y])
    """


def test_a_quantised_failure_has_a_folder_whose_every_part_shows_it(space):
    case = ["--case", OFF_BY_ONE, "--precision", "INT8", "--save-known", "-n", "0"]
    assert space.run("test", "layer_clamp", *case).code == 0
    shutil.move(space.folder / "out" / INT8 / "failures" / OFF_BY_ONE, space.folder)
    folder = space.folder / OFF_BY_ONE
    report, script = ((folder / name).read_text() for name in ("report.md", "short_repro.py"))
    assert report.startswith("# [Bug]: TFLite MAX_POOL_2D (int8, ")
    assert "TFLite's y:0" in report
    assert "TensorFlow's" not in report
    assert "tensorflow" not in script

    assert "differs from TFLite" in space.call(sys.executable, folder / "repro.py").text
    assert "y: wrong values" in space.call(sys.executable, folder / "short_repro.py").text
    cured = script.replace("'CPU', {", "'CPU', {'LP_TRANSFORMS_MODE': False, ")
    assert space.call(sys.executable, "-c", cured).code == 0
    for command in (["replay", folder], ["test", folder / "regression.py", "-n", "0"]):
        done = space.run(*command)
        assert (done.code, "OpenVINO 9, TFLite 10" in done.text) == (3, True), done.text

    np.savez(folder / "bounds.npz", **{"y:0": np.ones((1, 1, 3, 1))})
    assert "agrees with TFLite" in space.call(sys.executable, folder / "repro.py").text


def test_a_second_right_answer_does_not_let_the_fault_pass_the_scripts(space):
    """OpenVINO's answer is no further from TFLite's than the file's arithmetic in floats is."""
    case = "scatter_nd-witness-quantised-repeats-overwrite-const_sizes-per_tensor"
    done = space.run("test", "scatter_nd", "--case", case, "--precision=INT8", "--save-known")
    for script in ("repro.py", "short_repro.py"):
        said = space.call(sys.executable, done.out / INT8 / "failures" / case / script)
        assert (said.code, "wrong values" in said.text) == (1, True), said.text


def test_the_script_of_a_bfloat16_file_gets_as_far_as_openvino(space):
    case = "cast-witness-tensor-type-not-read"
    done = space.run("test", "cast", "--case", case, "--frontend=tflite", "--save-known")
    script = done.out / "cpu-fp32-tflite/failures" / case / "short_repro.py"
    assert "Unexpected type: BFLOAT16" in space.call(sys.executable, script).text
    assert "tf." not in script.read_text()


def test_coverage_counts_only_what_a_file_holds_and_the_shipped_packages_claim_the_rest(space):
    ranks = "x=Tensor(['float32'], shapes=[(3,)]), written=[{}]"
    space.describe_op("rank", "Rank", "lambda x: {'y': tf.rank(x)}", ranks, tflite_py=WRITING)
    boastful = space.describe_op("sub", "Sub", SUBTRACT, PAIR)
    (boastful / "BUILD.toml").write_text('ops = ["Sub"]\nbuiltins = ["GELU"]')
    summary, missing = space.run("query", "--coverage", "--frontend", "tflite").text.split("\n\n")
    assert "Packages cover 2: values are compared for 2," in summary
    builtins = {word for word in missing.split() if word.isupper()}
    assert {"GELU", "CONV_2D"} <= builtins
    assert not {"RANK", "SUB", "IF", "CUSTOM"} & builtins
    assert [b for b, own in packages_of_builtins(ROOT / "ops", builtins).items() if not own] == []
    assert space.run("query", "gelu").text.split() == ["//ops/sub:bench", "//ops/sub:test"]


def test_mutate_plants_its_faults_in_steps(space):
    space.describe_op("sub", "Sub", SUBTRACT, PAIR)
    done = space.run("mutate", "sub", "--precision", "INT8", "--all")
    for fault in ("a drift in z", "a wrong last element in z", "x and y swapped", "every number"):
        assert f"{fault}: caught" in done.text


@pytest.mark.parametrize("dtype", ["int8", "uint8"])
def test_saturation_cannot_undo_a_fault(dtype):
    every = np.arange(np.iinfo(dtype).min, np.iinfo(dtype).max + 1).astype(dtype)
    for steps in (2, 127):
        assert set(np.abs(moved(every, steps).astype(int) - every)) == {steps}


def test_explore_counts_a_case_with_no_file_as_skipped(space):
    space.describe_op("same", "Snapshot", "lambda x: {'y': tf.raw_ops.Snapshot(input=x)}",
                      "x=Tensor(['float32'], shapes=[(3,)])")  # fmt: skip
    done = space.run("explore", "same", "--precision", "INT8", "--cases", "3", "--seed", "1")
    assert (done.code, "3 of them were skipped" in done.text) == (0, True), done.text


@pytest.mark.parametrize(
    ("command", "advice"),
    [
        ("bench add --frontend tflite", "Use --frontend new"),
        ("explore --graphs --precision INT8", "--graphs works on TensorFlow's graphs"),
        ("blame rank-float32-scalar-written", "Add --frontend tflite"),
    ],
)
def test_what_has_no_meaning_for_a_file_is_refused(space, command, advice):
    done = space.run(*command.split())
    assert (done.code, advice in done.text) == (2, True), done.text

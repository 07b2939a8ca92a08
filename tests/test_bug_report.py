"""report.md and its script, for a sample of the witnesses. short_scripts.py can check them all."""

import re
import sys

import numpy as np
import pytest
from helpers import ROOT

from common.known.literal import MAX_VALUES, TooLongError, array_source

# A wrong answer, refusals, a crash, and a graph with functions.
TITLES = {
    "cast-witness-to-complex": r"Cast .*: conversion fails with 'Unsupported element type",
    "div-witness-negative-quotient": r"Div \(int32, x=\[-7\], y=\[2\]\): gives -2 instead of -3",
    "conv2d-witness-groups-need-static-channels-const_filters-dynamic": (
        r"Conv2D \(float32, dynamic shapes, .*1×1×1×2.*strides=.*channels must match"
    ),
    "add-witness-empty-constant-crash-const_y": r"Add.*: compilation crashes with SIG",
    "while_loop-witness-carried-tensors-mixed-up": r"While .*: gives \S+ instead of",
}
# Scripts that must keep a constant's form, feed what a queue delivers, and allow other draws.
ODD = ["const-witness-short-list", "fifo_queue-witness-no-short", "random_uniform-witness-random"]
FIELDS = [
    "OpenVINO Version", "Operating System", "Device used for inference", "Framework", "Model used",
    "Issue description", "Step-by-step reproduction", "Relevant log output",
]  # fmt: skip


def saved(space, cases, precision="FP32"):
    ops = [case.partition("-")[0] for case in cases]
    chosen = ["-k", " or ".join(cases), "--precision", precision]
    done = space.run("test", *ops, *chosen, "--save-known", "-n0")
    if "ignores a request for bf16" in done.text:
        pytest.skip("this processor has no bf16")
    assert done.code == 0, done.text
    return done.out / f"cpu-{precision.lower()}-new"


def test_each_report_has_a_telling_title_and_a_script_that_fails(space):
    cell = saved(space, [*TITLES, *ODD])
    for case, title in TITLES.items():
        folder = cell / "failures" / case
        report = (folder / "report.md").read_text()
        assert re.match(rf"# \[Bug\]: TensorFlow {title}.* on CPU\n", report), report
        assert re.findall("^### (.*)", report, re.MULTILINE) == FIELDS
        script = re.search("```python\n(.*)```", report, re.DOTALL)[1]
        assert script == (folder / "short_repro.py").read_text()
        assert script.count("\n") <= {"While": 50, "Cast": 35}.get(title.split()[0], 30)
    done = space.call(sys.executable, ROOT / "tests/short_scripts.py", cell)
    assert (done.code, "8 of 8 scripts fail as recorded" in done.text) == (0, True), done.text


def test_a_script_gives_the_cells_hint_even_where_no_layer_took_it(space):
    case = "div-witness-negative-quotient"
    script = (saved(space, [case], "BF16") / "failures" / case / "short_repro.py").read_text()
    assert "{'INFERENCE_PRECISION_HINT': 'bf16'}" in script
    assert "compress_to_fp16=False" in script


@pytest.mark.parametrize(
    "array",
    [
        np.array([0.1, -0.0, np.inf, -np.inf, np.nan, 1e-40], np.float32),
        np.array([0.0] * 5 + [-0.0]),
        np.array([[1 + 2j, complex(-0.0, np.inf)]], np.complex64),
        np.array(2**64 - 1, np.uint64),
        np.array([b"it's", b'"\n\\\xff', b""]),
        np.arange(24, dtype=np.float16).reshape(2, 3, 4) / 7,
        np.zeros((2, 0, 3), bool),
        np.full((100, 100), 0.3, np.float32),
    ],
    ids=lambda array: f"{array.dtype}{list(array.shape)}",
)
def test_an_array_is_written_out_to_the_bit(array):
    read = eval(array_source(array), {"np": np})
    assert (read.dtype, read.shape, read.tobytes()) == (array.dtype, array.shape, array.tobytes())


def test_a_long_array_is_not_written_out():
    with pytest.raises(TooLongError):
        array_source(np.arange(MAX_VALUES + 1))

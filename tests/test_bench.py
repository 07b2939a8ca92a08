"""The benchmark's checks and its statistics. No test here asserts a time."""

import json

import numpy as np
import pytest
from helpers import BIN, planted, write

from common.bench import baseline
from common.core.measurement import Measurement, Timing

SMALL = ["bench", "matmul", "-k", "64x64"]


def measurement(seed, openvino=1.0, control=1.0, disturbed=0):
    """Of twelve blocks, `disturbed` ran while other work held the machine."""
    times = np.random.default_rng(seed).lognormal(0, 0.01, (2, 12)) * [[openvino], [control]]
    times[:, :disturbed] *= 2
    own, controls = times.tolist()
    timing = Timing(own, 0.01, own, controls)
    return Measurement("id", "op", 1, "GB/s", reference="same", timings={"openvino": timing})


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(
    ("before", "now", "conclusion"),
    [
        ({}, {}, "no real change"),
        ({}, {"openvino": 1.3}, "REGRESSION"),
        ({}, {"openvino": 0.7}, "faster"),
        ({}, {"openvino": 1.08}, "no real change"),  # significant, and small
        ({}, {"control": 0.7}, "no real change"),
        ({}, {"openvino": 1.5, "control": 1.5}, "unsure, the control moved too"),
        ({}, {"openvino": 1.3, "control": 2}, "unsure, the control moved too"),
        ({}, {"openvino": 1.95, "control": 1.5}, "REGRESSION"),
        ({}, {"disturbed": 11}, "no real change"),
        ({"disturbed": 6}, {"openvino": 1.3, "disturbed": 11}, "REGRESSION"),
        ({"disturbed": 11}, {"openvino": 1.3}, "unsure, too noisy"),
    ],
)
def test_a_change_is_real_only_when_large_significant_and_not_drift(seed, before, now, conclusion):
    runs = [measurement(seed + run, **now) for run in (10, 20, 30)]
    assert baseline.change(measurement(seed, **before), runs).conclusion == conclusion


@pytest.mark.parametrize("times", [(1.3, 1.3, 1), (0.7, 0.7, 1), (0.7, 1.3)])
def test_one_run_that_disagrees_clears_a_suspect(times):
    runs = [measurement(seed, time) for seed, time in enumerate(times, 1)]
    assert baseline.change(measurement(0), runs).conclusion == "no real change"


def test_one_quiet_control_keeps_noise_from_hiding_a_slowdown():
    runs = [measurement(1, 1.3, control=2), measurement(2, 1.3), measurement(3, 1.3, control=2)]
    assert baseline.change(measurement(0), runs).conclusion == "REGRESSION"


def test_every_workload_is_right_and_only_a_constant_one_is_folded(space):
    ops = ["eye", "equal", "ReverseSequence", "ctc_greedy_decoder", "string_lower", "tanh"]
    done = space.run("bench", "--once", *ops)
    assert done.code == 0, done.text
    assert "not timed" not in done.text
    folded = [line.partition(":")[0] for line in done.text.splitlines() if "folded" in line]
    assert folded == ["eye-tf_eye-float32-square-256-extension"]
    assert "22 of 22 workloads right" in done.text  # four of them from descriptions


def test_a_wrong_answer_is_not_timed_or_saved(space):
    done = space.run(*SMALL, "--save", "main", env=planted("matmul:one_per_cent"))
    assert (done.code, "not timed" in done.text, "values differ" in done.text) == (3, True, True)
    assert not list(space.folder.glob(".benchmarks/**/*.json"))


def test_save_then_compare_with_a_far_faster_baseline(space):
    done = space.run(*SMALL, "--save", "main", "--threads", "1")
    assert done.code == 0, done.text
    folder = done.out / "cpu-fp32-new/bench"
    assert (folder / "matmul.png").read_bytes().startswith(b"\x89PNG")
    table = space.call(BIN / "pytest-benchmark", "compare", folder / "pytest-benchmark.json")
    assert "square-tensorflow" in table.text

    path = space.folder / ".benchmarks/baselines/main.json"
    stored = json.loads(path.read_text())
    timing = stored["measurements"][0]["timings"]["openvino"]
    timing["fastest"] = [seconds / 1e6 for seconds in timing["fastest"]]
    stored["environment"]["device_name"] = "Another processor"
    path.write_text(json.dumps(stored))
    done = space.run(*SMALL, "--compare", "main", "--threads", "1")
    assert (done.code, "REGRESSION" in done.text) == (3, True), done.text
    assert "warning: The baseline had another processor" in done.text


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--compare", "mian"], "Did you mean main?"),
        (["--compare", "main"], "main.json is damaged"),
        (["--save", "../up"], "plain file name"),
        (["--threads", "0"], "--threads must be"),
    ],
)
def test_bad_baselines_are_refused_before_anything_is_timed(space, arguments, said):
    write(space.folder / ".benchmarks/baselines/main.json", '{"schema": 1, "cell"')
    done = space.run("bench", *arguments)
    assert (done.code, said in done.text, done.out.exists()) == (2, True, False), done.text

"""With no flags, `layercheck model` judges what is shipped, on calls that mean something."""

import json
import signal
import time

import numpy as np
import pytest
from helpers import BIN
from model_fixtures import MODELS, blamed, described

from common.core.errors import UsageError
from common.model.request import Tolerances


@pytest.fixture
def shipped(built):
    return built("shipped")


def statuses(result):
    return {form.name: form.status for form in result.forms}


@pytest.mark.parametrize(
    ("name", "why", "change"),
    [
        ("clamped", "cannot hold", "250000 becomes 65504"),
        ("tiny", "cannot hold", "1e-08 becomes 0"),
        ("cancelling", "too few digits", "20001 becomes 20000"),
    ],
)
def test_a_constant_that_f16_ruins_is_named(run, shipped, name, why, change):
    result = run(shipped / name, precision=None)
    assert statuses(result) == {"FP32": "passed", "FP16": "failed"}, described(result)
    assert (result.status, result.harms[0].change) == ("failed", change)
    assert why in result.forms[1].too_coarse


def test_a_clamp_that_does_no_harm_passes_and_so_does_a_narrowed_check(run, shipped):
    assert run(shipped / "masked", precision=None).status == "passed"
    assert statuses(run(shipped / "clamped")) == {"FP32": "passed"}


def test_lost_state_fails_on_one_sample(run, shipped):
    result = run(shipped / "lstm.keras", data={"x": np.ones((1, 2, 4))})
    assert blamed(result) == [("AssignVariableOp",)]
    assert any("first call 2" in note for note in result.notes)


def test_lost_state_does_not_hide_behind_another_culprit(run, shipped):
    assert blamed(run(shipped / "running_total", "Tanh")) == [("AssignVariableOp",), ("Tanh",)]


@pytest.mark.parametrize(
    ("name", "ir", "status"),
    [
        ("colours", "colours", "passed"),
        ("colours", "swapped_colours", "failed"),
        ("classes", "swapped_classes", "failed"),
        ("wide", "wide", "passed"),
        ("wide", "one_weight_off", "failed"),
    ],
)
def test_an_ir_with_f16_weights(run, shipped, name, ir, status):
    result = run(shipped / name, precision=None, ir=shipped / f"{ir}.xml")
    assert result.status == status, described(result)
    assert "wider bound" not in described(result) or ir == "swapped_colours"


def test_a_wrong_weight_that_the_data_does_not_reach(run, shipped, tmp_path):
    x = np.random.default_rng(0).standard_normal((2, 4, 256))
    x[..., 7] = 0
    np.save(tmp_path / "unreached.npy", x)
    result = run(shipped / "wide", data=tmp_path, ir=shipped / "one_weight_off.xml")
    assert (result.status, len(result.calls)) == ("inconclusive", 2)
    assert "weights differ" in result.reasons[0]


@pytest.mark.parametrize("name", ["classes", "one_row"])
def test_a_class_is_compared_on_many_rows(run, shipped, name):
    result = run(shipped / name, precision=None)
    (output,) = result.outputs
    assert (result.status, output.values >= 64, output.agreement["FP32"]) == ("passed", True, 1)


def test_each_output_needs_evidence_of_its_own(run, shipped):
    result = run(shipped / "mute")
    assert (result.status, result.reasons[0].split()[0]) == ("inconclusive", "flat")


def test_each_open_axis_takes_several_sizes(run, shipped):
    calls = run(shipped / "length").calls
    for axis in (0, 1):
        sizes = {call.shapes.split("x")[axis] for call in calls}
        assert (len(sizes), "1" in sizes) == (3, True)


def test_the_range_is_read_from_the_model(run, shipped):
    (note,) = run(shipped / "pixels").notes
    low, high = (float(word.strip(",")) for word in note.split()[4:7:2])
    assert 0 <= low < 100 < high <= 255


def test_a_tolerance_for_one_output(run, shipped):
    def status(**atol):
        return run(shipped / "colours", precision=None, tolerances=Tolerances(atol=atol)).status

    assert (status(Mean=1e-3), status(scores=1e-7)) == ("passed", "failed")
    with pytest.raises(UsageError, match="Did you mean scores"):
        status(score=1)


def test_the_plan_names_a_cut_that_can_be_checked(run, shipped):
    result = run(shipped / "words")
    assert (result.cut.inputs, result.cut.outputs) == (["ids"], ["scores"])
    assert len(result.plan) == 1 < len(result.culprits)
    part = dict(inputs=("ids",), outputs=("scores",))
    assert run(shipped / "words", **part).status == "passed"
    own_data = run(shipped / "words", "Tanh", data={"ids": np.arange(16)}, **part)
    assert (blamed(own_data), own_data.inputs) == ([("Tanh",)], ["ids: int64[16]"])


def test_a_search_that_runs_out_of_time_says_so(run, zoo):
    result = run(zoo / "transformer", "Softmax", minutes=1e-5)
    assert (result.status, result.search) == ("failed", "stopped")
    assert "--search-minutes" in result.notes[-1]


def test_the_verdict_is_stored_before_the_search_and_survives_ctrl_c(space, shipped, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(MODELS))
    monkeypatch.setenv("OV_MODEL_FAULTS", "Tanh pieces-hang")
    process = space.start(BIN / "layercheck", "model", shipped / "length", "--isa", "avx512")
    while "FAILED" not in (line := process.stdout.readline()):
        assert line
    stored = space.folder / "out/cpu-fp32-new/model.json"
    assert json.loads(stored.read_bytes())["status"] == "failed"
    while not (space.folder / "hanging").exists():
        assert process.poll() is None
        time.sleep(0.05)
    process.send_signal(signal.SIGINT)
    assert "interrupted" in process.communicate()[0]
    assert (process.returncode, json.loads(stored.read_bytes())["search"]) == (3, "stopped")

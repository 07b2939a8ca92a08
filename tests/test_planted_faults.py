"""Green means something: the precommit tier fails on each fault planted in the converted model."""

import re

import pytest
from helpers import OPS, planted
from planted.planted_faults import FAULTS


@pytest.mark.parametrize("op", FAULTS)
def test_op_is_green_without_a_fault(space, op):
    done = space.run("test", op, env=planted(""))
    assert done.code == 0, done.text
    assert "passed" in done.statuses().values()


@pytest.mark.parametrize(("op", "fault"), [(op, fault) for op in FAULTS for fault in FAULTS[op]])
def test_fault_is_caught_by_the_comparison(space, op, fault):
    done = space.run("test", op, env=planted(f"{op}:{fault}"))
    assert done.code == 3, done.text
    findings = [found for case in done.cases().values() for found in case["findings"]]
    assert any(found["check"] == "values" and not found["known"] for found in findings), done.text


def test_a_known_wrong_answer_that_changes_is_red(space):
    done = space.run("test", "ctc_greedy_decoder", env=planted("ctc_greedy_decoder:log_constant"))
    statuses = done.statuses()
    assert statuses["ctc_greedy_decoder-witness-log-probability-ignores-lengths"] == "failed"
    assert statuses["ctc_greedy_decoder-float32-9x3x5-lengths_unequal-merge"] == "failed"


def test_each_op_that_has_faults_has_four():
    assert set(FAULTS) <= set(OPS)
    assert all(len(faults) >= 4 for faults in FAULTS.values())


def test_failure_shows_elements_inputs_and_a_rerun_command_that_works(space):
    fault = planted("matmul:negated")
    done = space.run("test", "matmul", "-k", "rank2 and 6x1", "--seed", "0", env=fault)
    (case,) = done.cases().values()
    assert f"FAILED {case['id']} in cpu-fp32-new, stage compare" in done.text
    assert re.search(r"\[0, 0\]: OpenVINO \S+, TensorFlow \S+, off by \S+ where \S+ is", done.text)
    assert "; row = [" in done.text
    assert "; column = [" in done.text
    assert space.run(*case["rerun"].split()[1:], env=fault).statuses() == {case["id"]: "failed"}

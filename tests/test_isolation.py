"""Crashes, hangs and interrupts."""

import signal
import time

import psutil
import pytest
from helpers import BIN, Done, planted


def test_crash_fails_one_case_with_its_stage_and_signal(space):
    space.add_op()
    done = space.run("test", env=planted("crash:second"))
    assert done.code == 3
    assert list(done.statuses().values()) == ["passed", "failed", "passed"]
    case = done.cases()["negate-second"]
    assert (case["stage"], case["findings"][0]["check"]) == ("convert", "crash")
    assert "SIGSEGV" in case["message"]


def test_hang_fails_one_case_at_its_timeout(space):
    space.add_op()
    done = space.run("test", "--timeout", "4", env=planted("hang:second"))
    assert list(done.statuses().values()) == ["passed", "failed", "passed"]
    assert done.cases()["negate-second"]["message"] == "no answer within 4 s"


def test_crash_in_tensorflow_fails_one_case(space):
    space.add_op(builder_py="import os\n\ndef build(x):\n    os.abort()\n")
    done = space.run("test", "-k", "first")
    assert done.code == 1
    assert "SIGABRT" in done.cases()["negate-first"]["message"]


@pytest.mark.parametrize("workers", ["0", "1"])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_interrupt_leaves_partial_results_and_no_process(space, number, workers):
    space.add_op()
    marker = space.folder / "hanging"
    variables = {**planted("hang:second"), "HANG_MARKER": str(marker)}
    with space.start(BIN / "layercheck", "test", "-n", workers, env=variables) as process:
        while not marker.exists():
            assert process.poll() is None, process.stdout.read()
            time.sleep(0.1)
        family = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(number)
        process.wait()
    alive = psutil.wait_procs(family, timeout=25)[1]
    assert [child for child in alive if child.status() != psutil.STATUS_ZOMBIE] == []
    done = Done(process.returncode, "", space.folder / "out")
    assert done.results()["interrupted"]
    if number != signal.SIGKILL:
        assert done.code == 8
        assert done.statuses() == {"negate-first": "passed"}

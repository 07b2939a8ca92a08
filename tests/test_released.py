"""What users stored with the first release works unchanged.

released/schema-1.tar.gz has that release's five op folders, and results, two saved failures and
a baseline that it wrote.
"""

import json
import tarfile

import pytest
from helpers import ROOT, planted

from common.core.package import Package

FAILURES = "out/cpu-fp32-new/failures"


@pytest.fixture
def stored(space):
    with tarfile.open(ROOT / "tests/released/schema-1.tar.gz") as archive:
        archive.extractall(space.folder, filter="data")
    return space


def test_its_op_folders_are_green_and_still_bound_their_sums(stored):
    done = stored.run("test")
    assert (done.code, len(done.cases())) == (0, 145), done.text
    done = stored.run("test", "matmul", "-k", "6x1", env=planted("matmul:four_ulps"))
    assert done.code == 3, done.text
    done = stored.run("explore", "reverse_sequence", "--cases", "5", "--seed", "0")
    assert (done.code, "0 found in 5 cases" in done.text) == (0, True), done.text


def test_its_case_ids_are_all_still_there_in_their_tiers(stored):
    for folder in (stored.folder / "ops").iterdir():
        then = {(case.id, case.tier) for case in Package.load(folder).cases}
        now = Package.load(ROOT / "ops" / folder.name).cases
        assert then <= {(case.id, case.tier) for case in now}


def test_its_results_are_reported_and_compared(stored):
    assert "82 passed, 63 known" in stored.run("table").text
    assert stored.run("report").code == 0
    assert stored.run("compare", "out", "out").code == 0


def test_its_failures_replay(stored):
    assert stored.run("replay", f"{FAILURES}/matmul-rank2-int32-3x5-5x4-large").code == 3
    assert stored.run("replay", f"{FAILURES}/matmul-rank2-float32-6x1-1x5").code == 0


def test_its_baseline_is_compared_with_todays_workload(stored):
    (stored.folder / "ops").rename(stored.folder / "old_ops")
    path = stored.folder / ".benchmarks/baselines/released.json"
    baseline = json.loads(path.read_text())
    timing = baseline["measurements"][0]["timings"]["openvino"]
    timing["fastest"] = [seconds * 1e6 for seconds in timing["fastest"]]  # so no machine is slower
    path.write_text(json.dumps(baseline))
    done = stored.run("bench", "matmul", "-k", "64x64", "--compare", "released", "--threads", "1")
    assert (done.code, "× time: " in done.text) == (0, True), done.text

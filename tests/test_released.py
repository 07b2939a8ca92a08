"""What users stored with earlier releases works unchanged.

released/schema-1.tar.gz has the first release's five op folders, and results, two saved failures
and a baseline that it wrote. released/with-a-model.tar.gz has what the second wrote: a run of one
op with a failure, the check of a model with a culprit, and the report of both.
"""

import json
import tarfile

import numpy as np
import pytest
from helpers import ROOT, planted, write
from msgspec.structs import replace

from common.core.arithmetic import Arithmetic
from common.core.errors import BuildError
from common.core.facts import Facts
from common.core.files import read_json
from common.core.reference import Reference
from common.core.results import Results
from common.core.verdict import Verdict
from common.judge.elements import Expectation
from common.known import entries
from common.known.matcher import Matcher, judge
from common.model import kept
from common.model.result import Result
from common.reports import origins, out_folder, results
from common.targets.package import Package

FAILURES = "out/cpu-fp32-new/failures"
ENTRY = """
    [[failure]]
    name = "old"
    kind = "defect"
    cause = "Planted."
    cells = ["*"]
    stage = "convert"
    checks = ["crash"]
    """
ROUNDING = """
from dataclasses import replace
from common.core.tolerance import Rounding
CASES = [replace(case, rounding=Rounding()) for case in CASES]
"""


@pytest.fixture
def stored(space):
    with tarfile.open(ROOT / "tests/released/schema-1.tar.gz") as archive:
        archive.extractall(space.folder, filter="data")
    return space


@pytest.fixture
def second(space):
    with tarfile.open(ROOT / "tests/released/with-a-model.tar.gz") as archive:
        archive.extractall(space.folder, filter="data")
    return space


def test_the_seconds_results_and_model_outlast_new_ones(second):
    cell = second.folder / "out/cpu-fp32-new"
    old = read_json(cell / "model.json", Result)
    origin = origins.now(second.folder / "ops", {}, [])
    kept.store(cell, replace(old, model="/other", status="passed", culprits=[], origin=origin))
    where = results.load(cell / "results.json").environment
    passed = [Verdict("negate-first", "negate", "passed")]
    run = Results(
        cell=cell.name, environment=replace(where, build="newer"), id="new", origin=origin,
        selection="--case negate-first", cases=passed,
    )  # fmt: skip
    out_folder.store(cell, run, second.folder / "scratch")

    done = second.run("report")
    assert "layercheck: 1 red, 1 model failed, stale" in done.text
    assert "warning" not in done.text  # it knows the older pages for its own
    assert "| total | 2 passed, 1 failed (2 stale) |" in (done.out / "summary.md").read_text()
    assert f"replay {cell}/model/1-MatMul" in (done.out / "junit.xml").read_text()
    assert (cell / "failures/negate-third/repro.py").is_file()

    kept.store(cell, replace(old, status="passed", culprits=[], origin=origin))
    assert not (cell / "model/1-MatMul").exists()


def test_the_firsts_results_are_kept_as_stale(stored):
    cell = stored.folder / "out/cpu-fp32-new"
    old = results.load(cell / "results.json")
    origin = origins.now(stored.folder / "ops", {}, [])
    run = replace(old, id="new", origin=origin, selection="-k x", cases=old.cases[:1])
    merged = out_folder.store(cell, run, stored.folder / "scratch")
    assert [case.id for case in merged.cases if not case.stale] == [old.cases[0].id]
    assert len(merged.cases) == len(old.cases) > 1


def test_its_op_folders_are_green_after_the_upgrade_step_that_is_asked_for(stored):
    done = stored.run("test", "matmul")
    assert (done.code, "delete `sums` and `Sum`" in done.text) == (1, True), done.text
    for op in ("matmul", "ctc_greedy_decoder"):
        (stored.folder / "ops" / op / "checks.py").unlink()
        with (stored.folder / "ops" / op / "cases.py").open("a") as cases:
            cases.write(ROUNDING)
    done = stored.run("test")
    assert (done.code, len(done.cases())) == (0, 145), done.text
    done = stored.run("test", "matmul", "-k", "6x1", env=planted("matmul:one_per_cent"))
    assert done.code == 3, done.text


def question(case):
    operands = {name: (x.dtype.kind, x.shape) for name, x in case.arrays(0).items()}
    return repr([operands, case.const, case.shapes, case.extension, case.exact])


def test_each_of_its_precommit_cases_still_has_one_of_the_same_form(stored):
    for folder in (stored.folder / "ops").iterdir():
        (folder / "checks.py").unlink(missing_ok=True)
        then, now = (
            [case for case in Package.load(place).cases if case.tier == "precommit"]
            for place in (folder, ROOT / "ops" / folder.name)
        )
        asked = set(map(question, now))
        assert [case.id for case in then if question(case) not in asked] == []


def test_its_results_are_reported_and_compared(stored):
    assert "82 passed, 63 known" in stored.run("table").text
    assert stored.run("report").code == 0
    assert stored.run("compare", "out", "out").code == 0


def test_its_failures_replay(stored):
    assert stored.run("replay", f"{FAILURES}/matmul-rank2-int32-3x5-5x4-large").code == 3
    assert stored.run("replay", f"{FAILURES}/matmul-rank2-float32-6x1-1x5").code == 0


def test_its_bound_of_a_sum_is_the_one_that_it_saved_and_follows_the_arithmetic(stored):
    folder = stored.folder / FAILURES / "matmul-rank2-float32-6x1-1x5"

    def bound(used):
        product = Expectation.of(Reference.load(folder, used), "product:0")
        return product.bound(slice(None), product.values, used)

    with np.load(folder / "bounds.npz") as bounds:
        saved = bounds["product:0"].ravel()  # two roundings in f32
    assert np.array_equal(bound(Arithmetic()), saved)
    assert np.allclose(bound(Arithmetic("FP16", "f32", 1)), saved * (1 + 2**12), rtol=1e-3)
    assert np.allclose(bound(Arithmetic("FP16", "f16")), saved * 3 * 2**12 + 2**-14, rtol=1e-3)


def test_its_baseline_is_compared_with_todays_workload(stored):
    (stored.folder / "ops").rename(stored.folder / "old_ops")
    path = stored.folder / ".benchmarks/baselines/released.json"
    baseline = json.loads(path.read_text())
    timing = baseline["measurements"][0]["timings"]["openvino"]
    timing["fastest"] = [seconds * 1e6 for seconds in timing["fastest"]]  # so no machine is slower
    path.write_text(json.dumps(baseline))
    done = stored.run("bench", "matmul", "-k", "64x64", "--compare", "released", "--threads", "1")
    assert (done.code, "× time: " in done.text) == (0, True), done.text


def test_a_crash_that_is_listed_by_id_is_green_until_it_is_fixed(space):
    space.add_op(known_failures_toml=ENTRY + 'cases = ["second"]')
    done = space.run("test", env=planted("crash:second"))
    assert (done.code, done.statuses()["negate-second"]) == (0, "known")
    done = space.run("test", env=planted(""))
    assert (done.code, done.statuses()["negate-second"]) == (3, "fixed")


def loaded(folder, keys, case_ids=None):
    write(folder / entries.FILE_NAME, ENTRY + keys)
    return entries.load(folder, case_ids)


def test_globs_cover_their_ids_alone_and_an_intermittent_entry_may_pass(tmp_path):
    old = loaded(tmp_path, 'cases = ["b|S* !c"]\n    intermittent = true')
    ids = ["op-b", "op-SAME", "op-same", "op-bb", "op-b-c"]
    covered = [i for i in ids if Matcher(old).covering([Facts("Neg", graph={"case": [i]})])]
    assert covered == ids[:2]
    assert judge(Verdict("op-b", "op", "passed"), old).status == "passed"
    with pytest.raises(BuildError, match="'gone' matches none of the op's cases"):
        loaded(tmp_path, 'cases = ["b", "gone"]', ids)


def node(op, output, **inputs):
    """Its inputs but the first are constant."""
    given = {
        name: {"shape": [shape], "const": ["true" if place else "false"]}
        for place, (name, shape) in enumerate(inputs.items())
    }
    return Facts(op, "first", inputs=given, outputs={"output": {"shape": [output]}})


@pytest.mark.parametrize(
    ("key", "true", "false", "first"),
    [
        ("groups", '"2|3"', 1, node("Conv2D", "1x1x1x2", input="1x1x1x6", filter="1x1x3x2")),
        ("cropped", "true", "false", node("IRFFT3D", "2x2x2", input="2x2x3")),
        ("vector_fits", 1, 2, node("Mul", "2x3x4", x="2x3x4", y="3")),
    ],
)
def test_a_retired_key_holds_as_it_did(tmp_path, key, true, false, first):
    graph = [first, Facts("Neg", "second", links={"x.from": ["first"]})]
    for start, at in ((f'op = "{first.op}", ', "first"), ('op = "Neg", x.from.', "second")):
        for wanted, names in ((true, [at]), (false, [])):
            old = loaded(tmp_path, f"witness = {{}}\n    when = {{ {start}{key} = {wanted} }}")
            assert [m.nodes[0].name for m in Matcher(old).covering(graph)] == names

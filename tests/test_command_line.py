"""What a run writes, and what bad input is told."""

import sys
from xml.etree import ElementTree

import pytest
from helpers import BIN, NEGATE, needs_bf16


def test_a_run_writes_results_junit_and_a_table_without_log_noise(space):
    space.add_op()
    done = space.run("test", "--no-cache", "--device", "cpu", "--precision", "Fp32")
    assert done.code == 0
    results = done.results()
    assert results["schema"] == 1
    assert {"openvino", "tensorflow", "device_name"} <= results["environment"].keys()
    first = {
        "id": "negate-first",
        "op": "negate",
        "status": "passed",
        "stage": None,
        "cached": False,
    }
    assert results["cases"][0].items() >= first.items()
    suite = ElementTree.parse(done.out / "cpu-fp32-new/junit.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("3", "0")
    lines = [line.split()[0] for line in done.text.splitlines() if line.strip("─ ")]
    assert set(lines) <= {"op", "negate", "total", "Only", "cpu-fp32-new", "cpu-fp32-new:"}


def test_fp16_compresses_constants_and_says_what_it_computed_in(space):
    done = space.run(
        "test", "matmul", "-k", "3x5 and flip_b and rank2 and not flip_a", "--precision", "FP16"
    )
    fed, constant = done.cases("cpu-fp16-new").values()
    assert (done.code, fed["compressed"], constant["compressed"]) == (0, False, True)
    assert fed["precision_used"] in ("f32", "f16")
    assert ("computed in f32" in done.text) == (fed["precision_used"] == "f32")
    assert 0 < constant["tolerance_used"] <= 1


@needs_bf16
def test_bf16_widens_the_bound_only_where_a_layer_took_it(space):
    product, alone = "matmul-float32-2x3x5", "tanh-float32-3x4x5"
    done = space.run(
        "test", "matmul", "tanh", "--case", product, "--case", alone, "--precision=bf16"
    )
    cases = done.cases("cpu-bf16-new")
    assert done.code == 0, done.text
    assert cases[product]["precision_used"] == "bf16"
    assert 0.01 < cases[product]["tolerance_used"] <= 1
    assert cases[alone]["precision_used"] == "f32"


def test_bf16_is_refused_where_the_processor_ignores_it(space):
    done = space.run("test", "tanh", "--precision=BF16", "--isa=avx2")
    assert (done.code, "ignores a request for bf16" in done.text) == (36, True), done.text


def test_legacy_is_model_optimizer_and_leaves_the_current_folder_alone(space, legacy_bin):
    (space.folder / "graph_tmp.xml").write_text("mine")
    done = space.run(
        "test", "matmul", "-k", "flip_a and kind_batch", "--frontend", "legacy", bin=legacy_bin
    )
    assert done.code == 0, done.text
    refused = [case for case in done.cases("cpu-fp32-legacy").values() if case["status"] == "known"]
    assert [case["message"][:15] for case in refused] == ["Model Optimizer"]
    assert (space.folder / "graph_tmp.xml").read_text() == "mine"


def test_no_telemetry_is_sent(space):
    space.add_op()
    home = space.folder / "home"
    home.mkdir()
    assert space.run("test", "--no-cache", env={"HOME": str(home), "CI": ""}).code == 0
    assert not (home / "intel").exists()


def test_a_second_test_of_the_same_case_cannot_hide_a_failure(space):
    both = "def test_a(case, check_case): assert 0\ndef test_b(case, check_case): check_case(case)"
    space.add_op(test_negate_py=both)
    assert set(space.run("test").statuses().values()) == {"failed"}


def test_plain_pytest_runs_an_op(space):
    space.add_op()
    done = space.call(BIN / "pytest", "ops/negate", "-m", "precommit")
    assert "3 passed, 1 deselected" in done.text


@pytest.mark.parametrize(
    ("arguments", "code", "said"),
    [
        (["test", "negat"], 2, "Did you mean negate?"),
        (["test", "//ops/negate:tset"], 2, "Did you mean //ops/negate:test?"),
        (["test", "--device", "TPU"], 2, "Use CPU, GPU"),
        (["test", "--precision", "BF16", "--device", "GPU"], 2, "BF16 is for the CPU"),
        (["test", "--precision", "FP8"], 2, "Use FP32, FP16, BF16 or INT8"),
        (["test", "--frontend", "old"], 2, "Use new, legacy or tflite"),
        (["test", "--frontend", "legacy"], 36, "has no legacy frontend"),
        (["test", "--device", "GPU.7"], 36, "lists no GPU.7"),
        (["test", "-k", "nothing"], 4, "selects no case"),
        (["test", "-k", "late"], 4, "Try --tier nightly"),
        (["test", "-k", "a and and"], 2, "-k"),
        (["test", "my net.keras"], 2, "layercheck model 'my net.keras'"),
        (["test", "--shard", "5/4"], 2, "out of range"),
        (["test", "--changed-since", "main"], 2, "needs a git checkout"),
        (["test", "--tags", "none"], 4, "No target matches"),
        (["test", "--out", "ops/negate/cases.py"], 36, "Check the path"),
        (["test", "missing/test_x.py"], 2, "does not exist"),
        (["test", "--case=negate-first", "--case=typo"], 4, "has the case typo"),
        (["report", "~nobody9/out"], 2, "does not exist"),
        (["report"], 4, "layercheck test"),
        (["replay", "ops"], 2, "not a saved failure"),
        (["compare", "ops", "nowhere"], 4, "no results"),
        (["test", "--isa", "avx3"], 2, "Use sse41, avx, avx2"),
        (["test", "--isa", "avx2", "--device", "GPU"], 2, "Drop it for GPU"),
    ],
)
def test_bad_arguments_get_a_message_and_an_exit_code(space, arguments, code, said):
    space.add_op()
    done = space.run(*arguments)
    assert (done.code, said in done.text) == (code, True), done.text


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"BUILD_toml": "[test"}, "BUILD.toml"),
        ({"BUILD_toml": "[test]\nsise = 1"}, "unknown field `sise`"),
        ({"BUILD_toml": '[test]\ndeps = ["//ops/negat:test"]'}, "Did you mean //ops/negate:test?"),
        ({"cases_py": "CASES = [1 / 0]"}, "cases.py:1: ZeroDivisionError"),
        ({"cases_py": NEGATE["cases.py"].replace("float32", "flaot32")}, "cases.py:5: TypeError"),
        ({"builder_py": "def build(x):\n    raise KeyError('why')"}, "builder.py:2: KeyError"),
        ({"builder_py": "def build(x):\n    return {}"}, "the graph has no output"),
        ({"BUILD_toml": 'tags = ["toy"]'}, "list the TensorFlow ops"),
        ({"cases_py": NEGATE["cases.py"].replace("})", "}, {'k': {1}})")}, "not JSON serializable"),
    ],
)
def test_one_broken_op_does_not_stop_the_others(space, files, said):
    space.add_op()
    space.add_op("broken", **files)
    done = space.run("test", "-n", "0")
    assert (done.code, said in done.text) == (1, True), done.text
    assert done.statuses()["negate-third"] == "passed"


@pytest.mark.parametrize("arguments", [["--help"], ["test", "--help"], ["query", "--cases"]])
def test_query_and_help_import_neither_engine(space, arguments):
    done = space.call(sys.executable, "-X", "importtime", BIN / "layercheck", *arguments)
    imported = {line.rpartition("|")[2].strip() for line in done.text.splitlines()}
    assert (done.code, "argparse" in imported) == (0, True)
    assert not imported & {"tensorflow", "openvino"}


def test_an_ascii_terminal_gets_the_whole_output(space):
    done = space.run("query", "--known-failures", env={"PYTHONIOENCODING": "ascii"})
    assert done.code == 0, done.text
    assert len(done.text) == len(space.run("query", "--known-failures").text)

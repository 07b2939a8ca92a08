"""`layercheck model` on real models. LAYERCHECK_MODEL_SEEDS=10 tries the right ones ten times."""

import json
import os
import re
import shutil
from pathlib import Path

import msgspec
import numpy as np
import pytest
from helpers import needs_bf16
from model_fixtures import ISA, blamed, described

from common.core.cell import Cell
from common.core.errors import UsageError
from common.model.request import Tolerances

SEEDS = range(int(os.environ.get("LAYERCHECK_MODEL_SEEDS", "1")))
KINDS = ["mobilenet", "lstm", "transformer", "detector", "recommender"]
LARGE_IDS = {"user_id": [100_000_001, 99_999_989], "history": [[3, 1, 4, 1], [5, 9, 2, 6]]}


def within(atol):
    return Tolerances(atol={"": atol} if atol else {})


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("seed", SEEDS)
def test_a_right_model_passes(run, built, seed, kind, record_property):
    result = run(built("zoo", seed) / kind, precision=None, seed=seed)
    text = described(result)
    assert result.status == "passed", text
    assert "generated" in text
    assert [(form.name, form.status) for form in result.forms] == [
        ("FP32", "passed"),
        ("FP16", "passed"),
    ]
    floats = [output for output in result.outputs if output.error is not None]
    record_property("error", max(output.relative_error for output in floats))
    record_property("bound_used", max(output.bound_used for output in floats))


@pytest.mark.parametrize(
    ("kind", "op"), [("mobilenet", "Relu"), ("lstm", "Tanh"), ("detector", "Sigmoid")]
)
def test_a_planted_op_is_named(run, zoo, kind, op):
    assert blamed(run(zoo / kind, op)) == [(op,)]


@needs_bf16
def test_bf16_prints_its_cost_and_that_it_is_not_this_machines_default(run, zoo):
    result = run(zoo / "transformer", precision="BF16")
    text = described(result)
    assert (result.status, "at BF16" in text) == ("passed", True), text
    differs = result.environment.default_precision != "bf16"
    assert any("with no hint" in note for note in result.notes) == differs


def test_a_machine_whose_default_is_bf16_checks_that_too_or_says_so(run, odd, engines, monkeypatch):
    machine = engines.pipeline.machine(Cell(isa=ISA))
    xeon = msgspec.structs.replace(machine.environment, default_precision="bf16")
    monkeypatch.setitem(
        engines.pipeline.openvino.machines,
        Cell(isa=ISA),
        msgspec.structs.replace(machine, environment=xeon),
    )
    assert any("--precision BF16" in note for note in run(odd / "tie").notes)
    assert [form.name for form in run(odd / "dense", precision=None).forms] == [
        "FP32",
        "FP16",
        "default",
    ]


def test_a_fault_smaller_than_the_cost_of_fp16_is_found(run, zoo):
    result = run(zoo / "transformer", "Softmax", "FP16")
    assert blamed(result) == [("Softmax",)]
    assert len(result.culprits) == 3


def test_independent_culprits_in_a_loop_and_a_branch(run, zoo):
    result = run(zoo / "recommender", "Tanh Softplus")
    assert [culprit.nodes for culprit in result.culprits] == [["recent/squash"], ["known/warm"]]


def test_large_ids_from_the_command_line(space, zoo):
    np.savez(space.folder / "ids.npz", **{f"{name}:0": x for name, x in LARGE_IDS.items()})
    model = zoo / "recommender/saved_model.pb"
    done = space.run("model", model, "--input", "ids.npz", "--isa", "avx512")
    saved = json.loads((done.out / "cpu-fp32-new/model.json").read_bytes())
    assert (done.code, saved["schema"], saved["status"]) == (3, 1, "failed")
    (culprit,) = saved["culprits"]
    wanted = {"ops": ["FloorMod"], "nodes": ["user/mod"], "stage": "compare", "holds_data": True}
    assert wanted.items() <= culprit.items()
    assert culprit["known"] in done.text
    assert f"Part at fault: {culprit['blame']['component']}" in done.text
    assert "2^24" in culprit["cause"]
    assert "values from your data" in Path(culprit["folder"], "report.md").read_text()
    assert space.run("replay", culprit["folder"]).code == 3


def test_a_float_culprit_replays_only_while_the_fault_stands(run, odd, space):
    (culprit,) = run(odd / "dense.keras", "Tanh").culprits
    assert (culprit.layers, culprit.holds_weights, culprit.known) == (["squash"], False, None)
    assert space.run("replay", culprit.folder).code == 3  # the fault is still in the environment
    assert space.run("replay", culprit.folder, env={"OV_MODEL_FAULTS": ""}).code == 0


def test_a_cause_whose_witness_fails_to_compile_is_named_at_inference(run, odd):
    (culprit,) = run(odd / "row_flags").culprits
    assert (culprit.stage, culprit.known) == ("infer", "row-flags-stay-bool")


@pytest.mark.parametrize(("faults", "is_known"), [("", True), ("Log1p", False)])
def test_a_cause_is_named_only_for_the_answer_that_it_predicts(run, odd, faults, is_known):
    causes = {each.ops[0]: each.known for each in run(odd / "small_and_large", faults).culprits}
    assert (causes["MatMul"], bool(causes["Log1p"])) == ("integers-as-float32", is_known)


def test_a_passing_model_is_warned_of_large_ids(run, zoo):
    text = described(run(zoo / "recommender"))
    assert "FloorMod at user/mod is wrong for ids above 2^24" in text


def test_the_one_wrong_sample_of_a_folder(run, zoo, tmp_path):
    (tmp_path / "samples").mkdir()
    np.savez(tmp_path / "samples/a.npz", **LARGE_IDS | {"user_id": [1, 2]})
    np.savez(tmp_path / "samples/b.npz", **LARGE_IDS)
    result = run(zoo / "recommender", data=tmp_path / "samples")
    assert blamed(result) == [("FloorMod",)]
    assert any(
        re.match(r"1 of \d+ calls differ, first call 2 \(b.npz", note) for note in result.notes
    )


@pytest.mark.parametrize(
    ("name", "faults", "ops"),
    [
        ("fusion", "fusion", [("Sin", "Abs")]),
        ("crash", "Cos", [("Cos",)]),
        ("frozen.pb", "Tanh Softplus", [("Softplus",), ("Tanh",)]),
        ("lowered.pb", "Tanh Softplus", [("Softplus",), ("Tanh",)]),
        ("table", "Tanh", [("Tanh",)]),
        ("masked_fault", "Tanh Sigmoid", [("Sigmoid",)]),
    ],
)
def test_the_smallest_piece(run, odd, name, faults, ops):
    assert blamed(run(odd / name, faults)) == ops


def test_every_op_without_a_translator_is_listed(run, odd):
    result = run(odd / "untranslated")
    assert result.untranslated == ["BesselI0e", "Digamma", "Lgamma"]
    assert blamed(result) == [("BesselI0e",), ("Digamma",), ("Lgamma",)]
    assert {culprit.stage for culprit in result.culprits} == {"convert"}


def test_a_near_tie_passes_and_says_so(run, odd):
    result = run(odd / "tie")
    assert result.status == "passed"
    assert "near-tie" in described(result)


def test_a_precision_that_flips_many_classes_fails(run, odd):
    plain, halved = run(odd / "tie", precision="FP16").forms
    assert (plain.status, halved.too_coarse) == ("passed", "f16 has too few digits for it")


def test_an_exact_tie_is_no_excuse(run, odd):
    quarters = np.arange(16.0).reshape(4, 4) / 4
    assert blamed(run(odd / "round", "Round", data={"x": quarters})) == [("Round",)]


@pytest.mark.parametrize(
    ("name", "options", "reason"),
    [
        ("constant.keras", {}, "ignore the inputs"),
        ("swamped", {}, "would accept zeros"),
        ("dense", {"tolerances": within(10)}, "would accept zeros"),
        ("random", {}, "random numbers"),
    ],
)
def test_inconclusive(run, odd, name, options, reason):
    result = run(odd / name, **options)
    assert result.status == "inconclusive"
    assert reason in " ".join(result.reasons)


@pytest.mark.parametrize(
    ("ir", "given", "status"),
    [
        ("half", None, "passed"),
        ("stale", None, "failed"),
        ("quantised", None, "inconclusive"),
        ("quantised", 0.1, "passed"),
        ("quantised", 1e-5, "failed"),
    ],
)
def test_the_users_ir(run, odd, ir, given, status):
    result = run(odd / "dense", ir=odd / f"{ir}.xml", tolerances=within(given))
    assert (result.status, result.culprits) == (status, [])
    assert f"error {result.outputs[0].error:.1e}" in described(result)


def test_a_signature_and_a_shape(run, odd):
    result = run(odd / "two", "Tanh", signature="Squash", shapes={"x:0": (5, 3)})
    assert (blamed(result), result.inputs) == ([("Tanh",)], ["x: float32[5, 3]"])
    assert run(odd / "two", "Tanh", signature="double").status == "passed"


def test_an_h5_file_with_float64_data(run, odd):
    assert (
        run(odd / "dense.h5", data={"x": np.linspace(-1, 1, 16).reshape(2, 8)}).status == "passed"
    )


def test_outputs_that_are_an_input_or_each_other(run, odd):
    result = run(odd / "passing")
    assert (result.status, len(result.outputs)) == ("passed", 3)


def test_ops_whose_error_does_not_shrink_with_their_result_raise_no_alarm(run, odd):
    assert run(odd / "sloppy").status == "passed"


def test_trust_lets_a_model_read_files(run, odd):
    assert "ReadFile" in run(odd / "reader", trust=True).untranslated


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("python", {}, "calls Python.*--trust"),
        ("reader", {}, "ReadFile.*--trust"),
        ("lambda.keras", {}, "holds Python code"),
        ("lambda.h5", {}, "holds Python code"),
        ("custom.keras", {}, "custom layer or function Mine"),
        ("custom_op.pb", {}, "MyOwnOp at mine"),
        ("two", {}, "several signatures: double, squash"),
        ("two", {"signature": "doubel"}, "Did you mean double"),
        ("dense", {"data": {"z": np.ones((1, 8))}}, "'z', which is no input"),
        ("dense", {"data": {"x": np.ones(9)}}, "Reshape the data"),
        ("dense", {"data": {"x": np.full((1, 8), "a")}}, "Cast the data to float32"),
        ("dense", {"data": {"x": np.full((1, 8), None)}}, "never unpickled"),
        ("dense", {"shapes": {"x": (1, 9)}}, r"takes x: float32\[\?, 8\]"),
    ],
)
def test_bad_input_names_the_cause(run, odd, name, options, message):
    with pytest.raises(UsageError, match=message):
        run(odd / name, **options)


def test_an_index_out_of_range_is_the_datas_fault(run, zoo):
    with pytest.raises(UsageError, match=r"TensorFlow itself refuses.*not in \[0, 50\)"):
        run(zoo / "recommender", data=LARGE_IDS | {"history": np.full((2, 4), 50)})


@pytest.mark.parametrize("file", ["saved_model.pb", "variables/variables.data-00000-of-00001"])
def test_a_damaged_model(run, odd, tmp_path, file):
    copy = shutil.copytree(odd / "dense", tmp_path / "damaged")
    (copy / file).write_bytes((copy / file).read_bytes()[:100])
    with pytest.raises(UsageError, match="damaged"):
        run(copy)


def test_the_ir_of_another_model(run, odd):
    with pytest.raises(UsageError, match="Give this model's IR"):
        run(odd / "crash", ir=odd / "half.xml")


@pytest.mark.parametrize(
    ("name", "size", "message"),
    [
        ("absent", None, "does not exist"),
        ("net.ONNX", 1, "an ONNX model"),
        ("net.keras", 1, "damaged"),
        ("net.pb", 3 << 30, "limited to 2 GiB"),
    ],
)
def test_a_bad_path_exits_2_and_writes_nothing(space, name, size, message):
    if size:
        with (space.folder / name).open("wb") as file:
            file.truncate(size)
    done = space.run("model", name)
    assert (done.code, message in done.text, done.out.exists()) == (2, True, False)


@pytest.mark.parametrize(("name", "shape"), [("fusion", "4x4"), ("text.pbtxt", "5x3")])
def test_the_legacy_frontend(space, odd, legacy_bin, name, shape):
    flags = ["--frontend", "legacy", "--isa", "avx512", "--shape", f"x={shape}"]
    done = space.run("model", odd / name, *flags, bin=legacy_bin)
    assert (done.code, "PASSED" in done.text) == (0, True), done.text

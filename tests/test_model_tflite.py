"""`model` and `fix` on TFLite files. TFLite's own interpreter confirms each IR."""

import json
import struct

import numpy as np
import pytest
from models import tflite_files as files

from common.core.errors import UsageError
from common.tflite import limits
from common.tflite.file import TfliteFile
from common.tflite.writer import Writer

RNG = np.random.default_rng(5)


def normal(*shape):
    return RNG.standard_normal(shape, "float32")


def agree(typed, file, *calls):
    served = typed.served()
    for inputs in calls:
        for ours, theirs in zip(served(inputs).values(), files.plainly(file, *inputs), strict=True):
            np.testing.assert_allclose(ours, theirs, 2e-3, 2e-3)


def test_the_command_takes_a_file_with_open_sizes_and_signatures(space):
    done = space.run("model", files.two_signatures(space.folder / "Two.TFLITE"), "--time")
    assert done.code == 0, done.text
    assert "PASSED: OpenVINO agrees with TFLite" in done.text
    assert "other signatures: squash" in done.text
    assert "TensorFlow" not in done.text
    stored = json.loads((done.out / "cpu-fp32-new/model.json").read_bytes())
    assert (stored["kind"], stored["cell"]) == ("TFLite file", "cpu-fp32-tflite")
    assert {call["shapes"] for call in stored["calls"]} == {"1x8", "2x8", "3x8"}
    assert [output["name"] for output in stored["outputs"]] == ["y"]
    assert stored["times"]["tensorflow"]["calls"] > 0


def test_a_part_is_checked_on_what_the_whole_gives_it(typed, file):
    flags = ["--inputs", "Hidden", "--outputs", "y"]
    result, _ = typed.model(files.two_signatures(file), *flags, data=normal(4, 8), status="passed")
    assert result.inputs == ["Hidden: float32[4, 6]"]


@pytest.mark.parametrize(
    ("make", "flags", "node"),
    [(files.two_signatures, ["--signature", "SQUASH"], "squashed"), (files.looping, [], "step")],
)
def test_a_culprit_is_named_by_builtin_and_tensor(typed, file, make, flags, node):
    result, text = typed.model(make(file), *flags, faults="TANH", search=True, status="failed")
    assert [(each.ops, each.nodes) for each in result.culprits] == [(["TANH"], [node])]
    assert "TFLite " in result.culprits[0].findings[0].detail
    assert "layercheck replay" in text


def test_every_op_without_a_translator_is_listed_before_any_search(typed, file):
    result, _ = typed.model(files.running_total(file), status="failed")
    assert {"ASSIGN_VARIABLE", "READ_VARIABLE", "VAR_HANDLE"} <= set(result.untranslated)


def test_if_gets_a_translator_and_keeps_the_names_of_ovc(typed, file):
    _, text = typed.fix(files.branching(file))
    assert "IF at y" in text
    x = np.abs(normal(1, 8))
    agree(typed, file, [x], [-x])
    assert [port.names for port in (*typed.served().inputs, *typed.served().outputs)] == [
        {"x"},
        {"y"},
    ]


def test_a_fault_in_a_branch_that_the_data_misses_is_not_passed(typed, file):
    never = -np.abs(normal(3, 8))  # nor does any data like it take that branch
    fixed, _ = typed.fix(files.branching(file), data=never, faults="TANH", right=False)
    assert fixed.result.status == "failed"


def test_a_fence_cures_a_fault_that_needs_two_ops(typed, file):
    fixed, _ = typed.fix(files.fusing(file), faults="fusion")
    assert [(each.place, each.remedy[:6]) for each in fixed.changes] == [
        ("SIN + ABS at y", "Fenced")
    ]


def test_a_variable_becomes_state_that_begins_at_its_first_value(typed, file):
    assert "reset_state()" in typed.fix(files.running_total(file), "--precision", "FP32")[1]
    request, ones = typed.served().create_infer_request(), np.ones((1, 8), "float32")
    for total in (6, 7):
        np.testing.assert_allclose(request.infer(ones)[0][0], total * files.DENSE.sum(1), 1e-5)


def test_state_within_a_kernel_is_carried_from_call_to_call(typed, file):
    result, text = typed.model(files.recurrent(file), search=True, status="failed")
    assert [each.ops for each in result.culprits] == [["RNN"]]
    assert "The model writes state" in text


def test_a_resize_that_picks_other_pixels_is_repaired(typed, file):
    typed.fix(files.nearest(file, halfPixelCenters=True))
    agree(typed, file, [normal(1, 4, 6, 1)])


@pytest.mark.parametrize("sigma", [None, 0, 0.5])
def test_non_max_suppression_gets_a_translator(typed, file, sigma):
    typed.fix(files.suppressing(file, sigma))
    calls = (
        [RNG.random((30, 4), "float32"), RNG.random(30, "float32") - n] for n in (0, 0, 0.7, 2)
    )
    agree(typed, file, *calls)


@pytest.mark.parametrize(
    "options",
    [{}, {"max_classes_per_detection": 2}, {"use_regular_nms": True, "detections_per_class": 4}],
    ids=["fast", "two_classes", "regular"],
)
def test_the_detection_op_gets_a_translator(typed, file, options):
    options = {"max_detections": 8, **options}  # so that TFLite writes every row
    assert "TFLite_Detection_PostProcess at boxes" in typed.fix(files.detector(file, **options))[1]
    agree(typed, file, *([3 * normal(1, 40, 4), RNG.random((1, 40, 4), "float32")] for _ in "abc"))


def test_a_quantised_detector_with_rows_to_spare(typed, file):
    typed.fix(files.detector(file, quantised=True))
    inputs = [RNG.integers(0, 210, (1, 40, 4), "uint8") for _ in "ab"]
    ours, theirs = typed.served()(inputs), files.plainly(file, *inputs)
    count = int(theirs[3][0])
    assert 0 < count == ours["count"][0] < 25
    np.testing.assert_allclose(ours["boxes"][0, :count], theirs[0][0, :count], atol=1e-5)
    assert not ours["boxes"][0, count:].any()


def test_a_custom_op_that_tflite_lacks_is_named_as_that(typed, file):
    w = Writer()
    files.save(
        w,
        file,
        files.add(w, "Mine", [files.add(w, "Ours", [w.input("float32", [2])], [2], "a")], [2], "b"),
    )
    with pytest.raises(UsageError, match="custom ops Mine, Ours, which TFLite itself cannot run"):
        typed.model(file, status=None)


def test_a_file_and_a_frontend_must_fit(typed, file):
    with pytest.raises(UsageError, match="new frontend does not read a TFLite file"):
        typed.model(files.looping(file), "--frontend", "new", status=None)


def test_a_file_that_is_cut_short_is_refused_wherever_it_ends(typed, file):
    content = files.branching(file).read_bytes()
    for size in (0, 6, 40, len(content) // 2, len(content) - 8):
        file.write_bytes(content[:size])
        with pytest.raises(
            UsageError, match=r"(cannot be read as a TFLite file|cannot load).* again"
        ):
            typed.model(file, status=None)


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda m: setattr(m.subgraphs[0].tensors[0], "shape", [10**9, 10**9]), "limit is 2 GiB"),
        (lambda m: setattr(m.subgraphs[0].tensors[0], "shape", [1] * 99), "over 32 axes"),
        (lambda m: setattr(m.subgraphs[0].tensors[0], "buffer", 999), "buffer or a type"),
        (lambda m: setattr(m.subgraphs[0].operators[0], "inputs", [999]), "tensor that does not"),
        (lambda m: setattr(m.subgraphs[0].operators[0], "opcodeIndex", 999), "code that does not"),
        (
            lambda m: setattr(m.subgraphs[0].operators[-1].builtinOptions, "thenSubgraphIndex", 0),
            "call themselves",
        ),
        (lambda m: setattr(m, "subgraphs", []), "no graph"),
    ],
)
def test_an_absurd_file_is_refused_before_it_runs(file, spoil, said):
    spoiled = TfliteFile.read(files.branching(file).read_bytes())
    spoil(spoiled.model)
    with pytest.raises(UsageError, match=said):
        limits.read(spoiled.packed())


def test_a_count_of_billions_is_refused_before_anything_is_unpacked(file):
    content = bytearray(files.branching(file).read_bytes())
    table = files.schema.Model.GetRootAs(content, 0)._tab
    struct.pack_into("<I", content, table.Vector(table.Offset(8)) - 4, 2**31)  # of subgraphs
    with pytest.raises(UsageError, match="claims over 200,000"):
        limits.read(bytes(content))

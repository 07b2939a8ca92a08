"""`fix` on models that the real OpenVINO gets wrong. A plain script confirms each IR."""

import json
from pathlib import Path

import numpy as np
import pytest
from helpers import BIN
from model_fixtures import ISA, MODELS

from common.core.cell import Cell
from common.core.errors import UsageError
from common.core.precision import FP32
from common.fix import files, offer, terminal
from common.fix.fix import fix
from common.model import samples, source
from common.model.request import CheckRequest


@pytest.fixture
def broken(built):
    return built("broken")


@pytest.fixture
def shipped(built):
    return built("shipped")


@pytest.fixture
def ov(monkeypatch):
    monkeypatch.setenv("CI", "true")
    return pytest.importorskip("openvino")


@pytest.fixture
def to(tmp_path):
    return tmp_path / "new folder" / "fixed.xml"


@pytest.fixture
def mend(engines, tmp_path, to, monkeypatch):
    def mend(path, data=None, faults="", status="passed", to=to, **options):
        monkeypatch.setenv("PYTHONPATH", str(MODELS))
        monkeypatch.setenv("OV_MODEL_FAULTS", faults)
        if data:
            np.savez(tmp_path / "data.npz", **data)
        request = CheckRequest(
            source=source.identify(path),
            cell=Cell(precision=FP32, isa=ISA),
            out=tmp_path,
            data=samples.find(tmp_path / "data.npz") if data else [],
            **options,
        )
        engines.pipeline.openvino.close()
        fixed = fix(engines, request, to, 10, lambda _: None, timed=False)
        fixed.text = " ".join(" ".join(terminal.lines(fixed, to)).split())
        assert fixed.result.status == status, fixed.text
        return fixed

    return mend


@pytest.fixture
def served(ov, to):
    def compiled():
        return ov.Core().compile_model(to, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})

    return compiled


def ports(model):
    described = [(p.names, p.element_type, str(p.partial_shape)) for p in model.inputs]
    return described + [(p.names, p.element_type, str(p.partial_shape.rank)) for p in model.outputs]


def deliver(text, to, cut=False):
    with files.staging(to) as staged:
        staged.write_text(text)
        staged.with_suffix(".bin").write_text(text)
        if cut:
            files.front_of(staged).mkdir()
            (files.front_of(staged) / "saved_model.pb").write_text(text)
        files.deliver(staged, to)


def tiled(image):
    pooled = image.reshape(-1, 2, 2, 2, 2, 2).max((2, 4))
    return np.tile(np.maximum(pooled, 0), [1, 2, 1, 1])


def images(count):
    return np.random.default_rng(7).standard_normal((count, 4, 4, 2), "float32")


def test_a_fence_cures_a_rewrite_and_the_ports_are_those_of_ovc(mend, broken, served, ov, to):
    fixed = mend(broken / "tile")
    assert [len(change.edits) for change in fixed.changes] == [1]
    assert "Tile at tile (tile-of-an-image)" in fixed.text
    assert ports(ov.Core().read_model(to)) == ports(ov.convert_model(str(broken / "tile")))
    answer = served()({"image": images(5), "scale": np.float32(2), "idle": np.zeros(2, "int64")})
    np.testing.assert_array_equal(answer["z"], 2 * tiled(images(5)))


def test_the_same_inputs_give_the_same_ir(mend, broken, to):
    other = to.with_name("again.xml")
    mend(broken / "tile"), mend(broken / "tile", to=other)
    for suffix in (".xml", ".bin"):
        assert to.with_suffix(suffix).read_bytes() == other.with_suffix(suffix).read_bytes()
    assert sorted(path.name for path in to.parent.parent.glob(".*")) == []


def test_a_fence_goes_inside_a_branch(mend, broken, served):
    mend(broken / "tile_in_branch")
    np.testing.assert_array_equal(served()(images(3))["y"], tiled(images(3)))


def test_a_repair_goes_inside_a_loop(mend, broken, served):
    fixed = mend(broken / "quotients_in_loop", {"x": np.float32([41, 47, 3])})
    assert "FloorDiv at loop/ratio" in fixed.text
    x = np.arange(1, 200, dtype="float32")
    np.testing.assert_array_equal(served()(x)["y"], x + 6)


def test_a_fault_that_nobody_has_recorded_is_fenced(mend, odd, to):
    fixed = mend(odd / "fusion", faults="fusion")
    assert "No known failure fits" in fixed.text
    assert 'type="Roll"' in to.read_text()


def test_small_test_ids_get_the_repair_that_large_ones_need(mend, zoo, served):
    history = np.int32([[1, 2, 3, 4]] * 3)
    fixed = mend(zoo / "recommender", {"user_id": np.int64([5, 6, 7]), "history": history})
    assert "FloorMod at user/mod" in fixed.text
    assert "for every value that int32 holds" in fixed.text
    compiled, ids = served(), np.int64([100_000_001, 2**31 - 1, 16_777_217])
    large, small = (compiled({"user_id": each, "history": history}) for each in (ids, ids % 97))
    np.testing.assert_array_equal(large["scores"], small["scores"])


def test_large_ids_stay_whole_through_ops_alone_and_fused(mend, broken, served):
    mend(broken / "ids", {"a": np.arange(-9, 3000, 70), "b": np.arange(-9, 3000, 70) % 500})
    rng = np.random.default_rng(0)
    a = rng.integers(-(2**29), 2**29, 5000)
    b = a + rng.integers(-1, 2, 5000)
    answer = served()({"a": a, "b": b})
    np.testing.assert_array_equal(answer["same"], a == b)
    np.testing.assert_array_equal(answer["share"], a // 997)
    np.testing.assert_array_equal(answer["clipped"], np.clip(a, 3, 2_000_000_000))
    np.testing.assert_array_equal(answer["mixed"], np.where(a < 0, np.abs(a - b), a * 3))


def test_an_op_without_a_translator_gets_one(mend, broken, served):
    assert "CombinedNonMaxSuppression" in mend(broken / "detector").text
    scores = np.full((1, 20, 3), -9, "float32")
    scores[0, 4, 2] = 3
    answer = served()({"boxes": np.zeros((1, 20, 1, 2), "float32"), "scores": scores})
    assert answer["valid_detections"].tolist() == [1]
    assert answer["nmsed_classes"][0, 0] == 2
    np.testing.assert_allclose(answer["nmsed_boxes"][0, 0], [0.25, 0.25, 0.75, 0.75])


def test_an_output_that_the_converter_drops_comes_back(mend, broken, served):
    mend(broken / "constant_output")
    assert served()(np.zeros(3, "float32"))["c"].tolist() == [1.5, 2.5]


def test_an_empty_constant_can_be_read_from_the_ir(mend, broken, served):
    mend(broken / "empty_constant")
    assert served()(np.zeros(3, "float32"))["none"].shape == (0, 2)


@pytest.mark.parametrize(("name", "value"), [("clamped", "250000"), ("cancelling", "20001")])
def test_only_the_constant_that_f16_harms_stays_float32(mend, shipped, to, name, value):
    fixed = mend(shipped / name)
    assert len(fixed.weights.kept) == 1
    assert f"{value} becomes" in fixed.text
    assert fixed.weights.cost_now < 2e-3 < fixed.weights.cost
    assert 'element_type="f16"' in to.read_text()


def test_fp32_keeps_every_constant(mend, shipped, to):
    assert not mend(shipped / "clamped", precision_named=True).is_changed
    assert "f16" not in to.read_text()


def test_a_right_model_gets_the_ir_of_ovc(mend, shipped, ov, to, tmp_path):
    assert "unchanged" in mend(shipped / "masked").text
    ov.save_model(ov.convert_model(str(shipped / "masked")), tmp_path / "ovc.xml")
    assert to.with_suffix(".bin").read_bytes() == (tmp_path / "ovc.bin").read_bytes()
    layers = (ov.Core().read_model(xml).get_ordered_ops() for xml in (to, tmp_path / "ovc.xml"))
    ours, theirs = ([node.get_type_name() for node in each] for each in layers)
    assert ours == theirs


def test_a_stateful_lstm_streams_and_can_be_reset(mend, shipped, served):
    assert "reset_state()" in mend(shipped / "lstm.keras").text
    request, ones = served().create_infer_request(), np.ones((1, 2, 4), "float32")
    first, second = (request.infer(ones)[0].copy() for _ in range(2))
    assert np.abs(first - second).max() > 0.01
    request.reset_state()
    np.testing.assert_array_equal(request.infer(ones)[0], first)


def test_state_begins_at_its_saved_value(mend, shipped, served, to):
    mend(shipped / "running_total")
    request = served().create_infer_request()
    request.infer(np.zeros((4, 4), "float32"))
    assert np.abs(request.query_state()[0].state.data).min() > 0


def test_text_is_cut_off_and_left_to_tensorflow(mend, shipped, served, to):
    fixed = mend(shipped / "words")
    assert "You now have two pieces" in fixed.text
    assert fixed.front_outputs == ["words"]
    assert (to.with_name("fixed_front") / "saved_model.pb").is_file()
    assert [port.element_type.get_type_name() for port in served().inputs] == ["i64"]


def test_a_folder_of_the_users_is_not_replaced_by_the_front(mend, shipped, to):
    to.with_name("fixed_front").mkdir(parents=True)
    with pytest.raises(UsageError, match="is in the way"):
        mend(shipped / "words")


def test_what_cannot_be_cured_leaves_the_earlier_file_alone(mend, broken, to):
    deliver("earlier", to)
    earlier = {path: path.read_bytes() for path in to.parent.iterdir()}
    fixed = mend(broken / "hopeless", {"x": np.arange(40) + 2**40}, status="failed")
    assert [culprit.known for culprit in fixed.result.culprits] == ["int64-as-int32"]
    assert "Keep ids and hashes below 2^31" in fixed.text
    assert {path: path.read_bytes() for path in to.parent.iterdir()} == earlier


def test_a_hazard_with_no_repair_is_named(mend, broken):
    fixed = mend(broken / "hopeless", {"x": np.arange(40)})
    assert "No repair makes AddV2 at add right for ids above 2^31" in fixed.text


def test_a_size_is_never_tried_as_a_large_id(mend, broken):
    assert "Range" not in mend(broken / "counting", {"n": np.int64(40)}).text


def test_thin_evidence_writes_nothing(mend, shipped, to):
    assert "CANNOT TELL" in mend(shipped / "mute", status="inconclusive").text
    assert not to.parent.exists()


@pytest.mark.parametrize("wrong", ["model.onnx", "."])
def test_to_must_name_an_xml(mend, shipped, tmp_path, wrong):
    with pytest.raises(UsageError, match="--to takes the name of the IR"):
        mend(shipped / "masked", to=tmp_path / wrong)


def test_a_bin_that_belongs_to_no_ir_is_not_overwritten(mend, shipped, tmp_path):
    (tmp_path / "weights.bin").write_text("mine")
    with pytest.raises(UsageError, match="would be lost"):
        mend(shipped / "masked", to=tmp_path / "weights.xml")


def test_fix_replaces_its_own_files_and_takes_away_a_front_that_no_longer_fits(to):
    deliver("first", to, cut=True)
    deliver("second", to)
    assert sorted(path.name for path in to.parent.iterdir()) == ["fixed.bin", "fixed.xml"]
    assert to.with_suffix(".bin").read_text() == "second"


@pytest.mark.parametrize("changed", ["fixed.xml", "fixed.bin", "fixed_front/saved_model.pb"])
def test_a_file_that_the_user_has_written_is_never_replaced(to, changed):
    deliver("first", to, cut=True)
    (to.parent / changed).write_text("mine")
    with pytest.raises(UsageError, match=r"(would be lost|is in the way).* another --to"):
        deliver("second", to, cut=True)
    assert (to.parent / changed).read_text() == "mine"


@pytest.mark.parametrize("stops_at", [".bin", ".xml"])
def test_an_interruption_leaves_no_xml_beside_other_weights(to, monkeypatch, stops_at):
    def move(source, target):
        if target.suffix == stops_at:
            raise KeyboardInterrupt
        source.rename(target)

    deliver("first", to)
    monkeypatch.setattr(Path, "replace", move)
    with pytest.raises(KeyboardInterrupt):
        deliver("second", to)
    assert not to.exists()


def test_the_offered_command_drops_what_fix_does_not_take():
    typed = ["my model/", "--ir", "a.xml", "--input=x.npz", "--time", "--search-minutes=1"]
    expected = "layercheck fix 'my model/' --input=x.npz --to 'my model_fixed.xml'"
    assert offer.command(typed, "/somewhere/my model") == expected


def test_the_command_that_model_offers_works(space, shipped):
    checked = space.run("model", shipped / "clamped", "--isa", "avx512", "--atol", "0.05")
    assert checked.code == 3
    program = f"{BIN}/{checked.text.splitlines()[-1].strip()}"
    done = space.call("sh", "-c", program)
    assert done.code == 0, done.text
    assert "FIXED: clamped_fixed.xml agrees" in done.text
    assert "× the time" in done.text
    stored = json.loads((done.out / "cpu-fp32-new/model.json").read_bytes())
    assert (stored["status"], stored["ir"]) == ("passed", str(space.folder / "clamped_fixed.xml"))


def test_the_function_returns_a_repaired_model(ov, broken):
    import layercheck

    model = layercheck.convert_model(broken / "tile_in_branch", "--isa", "avx512")
    compiled = ov.compile_model(model, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
    np.testing.assert_array_equal(compiled(images(2))["y"], tiled(images(2)))

"""`layercheck model` takes the models and IRs that users have, and raises no false alarm."""

import functools
import shutil

import numpy as np
import pytest
from model_fixtures import blamed, described
from PIL import Image

from common.core.errors import UsageError
from common.model.preparation import Preparation

MEAN = (123.675, 116.28, 103.53)


@pytest.fixture
def verdict(run):
    return functools.partial(run, minutes=0)


@pytest.fixture
def shipped(built):
    return built("shipped")


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("text.pbtxt", {"shapes": {"x": (5, 3)}}),
        ("training/net.meta", {"outputs": ("y",)}),
        ("old.pb", {"data": {"x": np.arange(6.0).reshape(2, 3) / 9}}),
        ("shrunk", {}),
    ],
)
def test_a_right_model_passes(verdict, odd, name, options):
    result = verdict(odd / name, **options)
    assert result.status == "passed", described(result)


def test_a_checkpoint_with_brackets_in_its_path(run, odd):
    assert blamed(run(odd / "run [1]/net[2].ckpt", "Tanh")) == [("Tanh",)]
    with pytest.raises(UsageError, match=r"ops that trained it.*--outputs"):
        run(odd / "training/net.meta")


def test_a_saved_model_with_brackets_keeps_its_irs(verdict, odd, tmp_path):
    result = verdict(shutil.copytree(odd / "dense", tmp_path / "net [v2]"), precision=None)
    assert (result.status, len(result.kept_irs)) == ("passed", 2)


def test_half_a_pixel_is_not_within_the_bound_of_a_large_image(verdict, odd):
    ramp = np.broadcast_to(np.arange(1280.0)[:, None] % 256, (1, 720, 1280, 1))
    result = verdict(odd / "shrunk", "half-pixel", data={"x": ramp})
    assert (result.findings[0].check, result.outputs[0].bound_used > 10) == ("values", True)


def test_tags_and_odd_names_of_outputs(run, odd):
    result = run(odd / "tags")
    assert result.status == "passed", described(result)
    assert any("a, b are one tensor" in note for note in result.notes)
    result = run(odd / "tags", "Tanh")
    assert (blamed(result), "recall@k" in described(result)) == ([("Tanh",)], True)


def test_an_input_that_openvino_drops_is_the_culprit(run, odd):
    result = run(odd / "default", shapes={"x": (2, 3)})
    assert (blamed(result), result.findings[0].stage) == ([("PlaceholderWithDefault",)], "compare")


def test_the_ir_of_a_keras_models_own_export(verdict, odd):
    result = verdict(odd / "heads.keras", ir=odd / "heads.xml")
    assert result.status == "passed", described(result)


def test_a_models_own_quantiser_does_not_excuse_its_ir(verdict, odd):
    assert verdict(odd / "fake_quant", ir=odd / "other_quant.xml").status == "failed"


def test_a_static_ir_gives_its_shapes(verdict, shipped):
    result = verdict(shipped / "normalised", ir=shipped / "static.xml")
    assert (result.status, {call.shapes for call in result.calls}) == ("passed", {"2x5x6x3"})


def test_an_irs_preprocessing_is_named_and_passes_only_as_it_is_stated(verdict, shipped):
    check = functools.partial(verdict, shipped / "normalised", ir=shipped / "floats.xml")
    result = check()
    assert result.status == "inconclusive", described(result)
    assert "--raw --swap-rb --mean=123.675,116.28,103.53 --scale=58" in result.reasons[0]
    result = check(raw=True, preparation=Preparation(True, MEAN, (58,)))
    assert result.status == "passed", described(result)


@pytest.mark.parametrize(("swap", "status"), [(True, "passed"), (False, "failed")])
def test_an_ir_that_takes_bytes_is_checked_on_raw_data(verdict, shipped, tmp_path, swap, status):
    rng = np.random.default_rng(0)
    for number in range(3):
        pixels = rng.integers(0, 128, (12, 9, 3)) + rng.integers(0, 128, 3)
        Image.fromarray(pixels.astype("uint8")).save(tmp_path / f"{number}.png")
    steps, ir = Preparation(swap, MEAN, (58,)), shipped / "camera.xml"
    data = tmp_path if swap else None
    result = verdict(shipped / "normalised", data=data, ir=ir, preparation=steps)
    notes = " ".join(result.notes)
    assert result.status == status, described(result)
    assert ("as uint8, with its channels first" in notes, "swaps red" in notes) == (True, True)

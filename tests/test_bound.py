"""The measured bound: wide enough for honest rounding, and too tight for a fault or for zeros."""

import numpy as np
import pytest
from helpers import ROOT

from common.core import huge
from common.core.arithmetic import Arithmetic
from common.core.case import Case
from common.core.data import fractions
from common.core.tolerance import Rounding
from common.engines.pipeline import Pipeline
from common.judge.bounds import COARSEST
from common.judge.compare import compare_reference
from common.targets.package import Package

F32, COMPRESSED = Arithmetic(), Arithmetic("FP16", "f32", 1)


@pytest.fixture(scope="module")
def record():
    with Pipeline() as pipeline:

        def reference(op, pick):
            package = Package.load(ROOT / "ops" / op)
            by_id = {case.id: case for case in package.cases}
            case = by_id[pick] if isinstance(pick, str) else package.description.pick(pick)
            return pipeline.tensorflow.record(package.folder, package.adopt(case), 0, 60)

        yield reference


def checks(reference, change, used=F32):
    outputs = {
        name: change(value).astype(value.dtype) for name, value in reference.expected.items()
    }
    return [found.check for found in compare_reference(reference, outputs, used).findings]


@pytest.mark.parametrize("op", ["tanh", "add", "sum", "softmax", "conv2d", "matmul"])
def test_last_bits_pass_and_a_drift_fails(record, op):
    reference = record(op, {})
    assert checks(reference, lambda y: np.nextafter(y, np.inf)) == []
    assert checks(reference, lambda y: y * (1 + 3e-5)) == ["values"]
    for used in (COMPRESSED, COARSEST):
        assert checks(reference, lambda y: y.astype("float16"), used) == []
        assert checks(reference, lambda y: y * 1.03, used) == ["values"]


def test_an_element_whose_terms_cancel_gets_the_room_that_it_needs(record):
    x = fractions(np.random.default_rng(0), "float32", (200, 50))
    x[0, 25:] = -x[0, :25]
    reference = record("sum", Case("rows", {"x": x, "axes": np.int32(1)}, const=("axes",)))
    in_turn = np.cumsum(x, axis=1, dtype=np.float32)[:, -1]
    assert in_turn[0] != 0
    assert checks(reference, lambda _: in_turn) == []
    assert checks(reference, lambda _: in_turn - x[:, 0]) == ["values"]


def normalised_in_turn(x, scale, offset, **_):
    """In float32, adding one term after another."""
    samples = x.reshape(-1, x.shape[-1])
    centred = x - np.cumsum(samples, axis=0)[-1] / len(samples)
    variance = np.cumsum(centred.reshape(samples.shape) ** 2, axis=0)[-1] / len(samples)
    return centred / np.sqrt(variance + np.float32(1e-4)) * scale + offset


@pytest.mark.parametrize(
    ("values", "shape"), [("ordinary", (8, 56, 56, 32)), ("ties", (4, 16, 16, 16))]
)
def test_an_honest_sum_over_several_axes_passes_and_a_drift_fails(record, values, shape):
    reference = record("fused_batch_norm", dict(is_training=True, values=values, shape=shape))
    assert checks(reference, lambda _: normalised_in_turn(**reference.operands())) == []
    assert checks(reference, lambda y: y * (1 + 3e-5)) == ["values"]


def test_a_batch_of_a_models_size_is_compared_with_its_y():
    cases = Package.load(ROOT / "ops" / "fused_batch_norm").cases
    (large,) = (case for case in cases if "8x56x56x64-is_training" in case.id)
    assert "y" in large.attrs["wanted"]


@pytest.mark.parametrize(
    ("op", "pick"),
    [
        ("fused_batch_norm", dict(shape=(4, 16, 16, 16))),  # in inference, which has no sum
        ("conv2d", dict(shape=(1, 12, 12, 32))),
        ("fft", dict(shape=(32, 64), op="FFT2D")),
        ("resize_bilinear", dict(shape=(1, 200, 200, 1), to=(3, 3))),
    ],
)
def test_a_large_operand_with_short_sums_gets_no_more_room(record, op, pick):
    assert {rule.growth for rule in record(op, pick).manifest.tolerances.values()} == {1}


@pytest.mark.parametrize("dtype", ["float32", "int8"])
def test_a_downscale_may_round_its_positions_and_a_drift_fails(record, dtype):
    pick = dict(dtype=dtype, shape=(1, 1, 641, 3), to=(1, 223), half_pixel_centers=True)
    reference = record("resize_bilinear", pick)
    row = reference.operands()["images"][0, 0]

    def sampled(positions):
        return np.stack([np.interp(positions, range(641), channel) for channel in row.T], axis=1)

    # TensorFlow multiplies by the inverse of this scale.
    positions = (np.arange(223, dtype=np.float32) + 0.5) / np.float32(223 / 641) - 0.5
    assert checks(reference, lambda y: sampled(positions).reshape(y.shape)) == []
    assert checks(reference, lambda y: sampled(positions + 1e-3).reshape(y.shape)) == ["values"]
    assert checks(reference, lambda y: y * (1 + 3e-5)) == ["values"]


def test_a_value_on_a_jump_is_not_given_the_jump_as_its_bound():
    from common.engines.references.tf_bound import respond

    on_jumps = {"x": np.array([2.0, 4.0, 5.0])}
    magnitudes = respond(lambda fed: {"y": fed["x"] % 2}, on_jumps)[1]
    assert magnitudes["y"].max() < 10


def test_a_huge_tensor_has_the_bound_that_a_small_one_would(monkeypatch):
    from common.engines.references.tf_bound import respond

    def magnitudes():
        x = fractions(np.random.default_rng(0), "float32", (40, 50))
        return respond(lambda fed: {"y": np.cumsum(fed["x"], axis=1)}, {"x": x})[1]["y"]

    monkeypatch.setattr(huge, "PIECE", 300)
    in_memory = magnitudes()
    monkeypatch.setattr(huge, "HUGE_BYTES", 512)
    assert np.array_equal(magnitudes(), in_memory)


def test_a_huge_case_is_drawn_once_and_its_last_element_counts(record):
    draws = [np.full(huge.HUGE_BYTES // 4, 0.5, np.float32)]
    reference = record("tanh", Case("huge", lambda _: {"x": draws.pop()}))
    assert checks(reference, lambda y: y) == []
    assert checks(reference, lambda y: np.r_[y[:-1], 0.45]) == ["values"]


def test_the_long_product_that_accepted_zeros_in_f16_no_longer_does(record):
    reference = record("matmul", "matmul-float32-2x1000-kind_rank2-columns_3")
    assert checks(reference, lambda y: y, COARSEST) == []
    assert checks(reference, np.zeros_like, COARSEST) == ["values"]
    assert checks(reference, np.negative, COARSEST) == ["values"]


def test_a_bound_that_accepts_zeros_is_noticed_unless_zero_is_the_answer(record):
    def added(y):
        return record("add", Case("pair", {"x": np.float32([1000]), "y": np.float32([y])}))

    assert checks(added(-999.5), lambda y: y, F32) == []
    assert checks(added(-999.5), lambda y: y, COARSEST) == ["bound"]
    assert checks(added(-1000), lambda y: y, COARSEST) == []


def test_drawn_data_that_proves_nothing_is_drawn_again(record):
    draws = iter([-999.5, 3])
    case = Case("pair", lambda _: {"x": np.float32([1000]), "y": np.float32([next(draws)])})
    assert record("add", case).expected["z:0"] == 1003


def test_a_floor_needs_a_reason_and_forgives_only_what_is_near_zero(record):
    with pytest.raises(ValueError, match="needs a `reason`"):
        Rounding(floor=1e-7)
    operands = {"x": np.float32([1e-6, 1])}
    floored = Case("tiny", operands, rounding=Rounding(floor=1e-7, reason="A polynomial."))
    assert checks(record("tanh", Case("tiny", operands)), lambda y: y + 5e-8) == ["values"]
    assert checks(record("tanh", floored), lambda y: y + 5e-8) == []
    assert checks(record("tanh", floored), lambda y: y * (1 + 3e-5)) == ["values"]


def test_moved_data_stays_exact(record):
    assert checks(record("gather", {}), lambda y: np.nextafter(y, np.inf)) == ["values"]


def test_channels_first_has_a_reference_without_onednn(record):
    last = record("conv2d", {"stride": (1, 3), "padding": "EXPLICIT"})
    operands, attrs = last.operands(), last.manifest.attrs
    operands["image"] = operands["image"].transpose(0, 3, 1, 2)
    pads = np.reshape(attrs["explicit_paddings"], (4, 2))[[0, 3, 1, 2]].ravel().tolist()
    attrs |= {"data_format": "NCHW", "strides": [1, 1, 1, 3], "explicit_paddings": pads}
    first = record("conv2d", Case("first", operands, attrs))
    assert np.array_equal(
        first.expected["features:0"].transpose(0, 2, 3, 1), last.expected["features:0"]
    )
    assert b"Transpose" not in first.graph

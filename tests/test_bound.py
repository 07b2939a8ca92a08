"""The measured bound: wide enough for honest rounding, and too tight for a fault or for zeros."""

import numpy as np
import pytest
from helpers import ROOT

from common.core.case import Case
from common.core.compare import compare
from common.core.data import fractions
from common.core.package import Package
from common.core.tolerance import COARSEST, Rounding
from common.core.verdict import Arithmetic
from common.engines.pipeline import Pipeline

F32, COMPRESSED = Arithmetic(), Arithmetic("FP16", "f32", 1)


@pytest.fixture(scope="module")
def record():
    with Pipeline() as pipeline:

        def reference(op, pick):
            package = Package.load(ROOT / "ops" / op)
            by_id = {case.id: case for case in package.cases}
            case = by_id[pick] if isinstance(pick, str) else package.description.pick(pick)
            return pipeline.record(package.folder, package.adopt(case), 0, 60)

        yield reference


def checks(reference, change, used=F32):
    outputs = {
        name: change(value).astype(value.dtype) for name, value in reference.expected.items()
    }
    return [found.check for found in compare(reference, outputs, used).findings]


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


def test_a_value_on_a_jump_is_not_given_the_jump_as_its_bound():
    from common.engines.tf_bound import respond

    on_jumps = {"x": np.array([2.0, 4.0, 5.0])}
    magnitudes = respond(lambda fed: {"y": fed["x"] % 2}, on_jumps)[1]
    assert magnitudes["y"].max() < 10


def test_the_long_product_that_accepted_zeros_in_f16_no_longer_does(record):
    reference = record("matmul", "matmul-rank2-float32-2x1000-1000x3")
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

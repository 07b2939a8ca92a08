"""The comparison and its bounds."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from common.core.arithmetic import Arithmetic
from common.core.data import fractions
from common.core.reference import Manifest, Reference
from common.core.tolerance import Close, Exact, ExactSum, Measured, Stated
from common.judge.compare import compare, compare_reference
from common.judge.elements import Expectation

F32, F16 = Arithmetic(), Arithmetic("FP16", "f16", 2)
DTYPES = ["bool", "int8", "int32", "int64", "uint64", "float16", "float32", "float64"]
tensors = arrays(st.sampled_from(DTYPES), array_shapes(min_dims=0, min_side=1, max_side=4))
sizes = st.tuples(st.integers(1, 4), st.integers(1, 300), st.integers(1, 4))


def outcome(expected, actual, rule=None, used=F32, magnitude=None):
    manifest = Manifest(id="c", op="o", tensorflow="", tolerances={"y:0": rule or Exact()})
    reference = Reference(manifest, b"", {}, {"y:0": np.asarray(expected)}, {"y:0": magnitude})
    return compare_reference(reference, {"y:0": np.asarray(actual)}, used)


def checks(*given, **options):
    return [finding.check for finding in outcome(*given, **options).findings]


@given(tensors, st.sampled_from([Exact(), Close()]))
def test_a_tensor_matches_itself(tensor, rule):
    assert checks(tensor, tensor.copy(), rule) == []


@given(tensors, st.data())
def test_one_flipped_bit_fails_an_exact_output(tensor, data):
    changed = tensor.copy().reshape(-1)
    place = data.draw(st.integers(0, tensor.size - 1))
    changed.view(f"u{tensor.itemsize}")[place] ^= 1
    both_nan = tensor.dtype.kind == "f" and np.isnan([changed[place], tensor.flat[place]]).all()
    assert checks(tensor, changed.reshape(tensor.shape)) == ([] if both_nan else ["values"])


@given(sizes, st.integers(0, 1000), st.sampled_from(["float32", "float16"]))
def test_any_order_of_summing_stays_within_the_bound(size, seed, dtype):
    (m, k, n), rng = size, np.random.default_rng(seed)
    a, b = fractions(rng, "float32", (m, k)), fractions(rng, "float32", (k, n))
    total = np.zeros((m, n), dtype)
    for term in rng.permutation(k):
        total += np.outer(a[:, term].astype(dtype), b[term].astype(dtype))
    used = F32 if dtype == "float32" else F16
    rule = Measured(growth=max(1, k / 64) ** 0.5)
    found = outcome(a @ b, total.astype("float32"), rule, used, np.abs(a) @ np.abs(b))
    # In f16 a long sum's bound may come to accept zeros, which is a finding of its own.
    assert {finding.check for finding in found.findings} <= ({"bound"} if used == F16 else set())
    assert 0 <= found.tolerance_used <= 1


@given(sizes, st.integers(0, 1000))
def test_a_lost_term_is_outside_the_f32_bound(size, seed):
    (m, k, n), rng = size, np.random.default_rng(seed)
    a, b = fractions(rng, "float32", (m, k)), fractions(rng, "float32", (k, n))
    assert checks(a @ b, a[:, 1:] @ b[1:], Measured(), magnitude=np.abs(a) @ np.abs(b)) == [
        "values"
    ]


@pytest.mark.parametrize(
    "rule", [Exact(), Close(), Close(1e30), ExactSum(), Measured(), Stated("f32")]
)
@pytest.mark.parametrize(
    ("expected", "actual"),
    [(np.nan, 0), (0, np.nan), (np.inf, 3e38), (np.inf, -np.inf), (1, np.inf)],
)
def test_nan_and_infinity_must_sit_in_the_same_places(rule, expected, actual):
    pair = np.float32([expected]), np.float32([actual])
    assert checks(*pair, rule, magnitude=np.float64([np.inf])) == ["values"]


@pytest.mark.parametrize("used", [F32, F16])
def test_an_exact_sum_may_give_either_zero_and_round_only_to_a_16_bit_output(used):
    assert checks(np.float32([0, 3]), np.float32([-0.0, 3]), ExactSum(), used) == []
    assert checks(np.float32([2049]), np.float32([2048]), ExactSum(), used) == ["values"]
    assert checks(np.float16([2050]), np.float16([2048]), ExactSum(), used) == []
    assert checks(np.float16([2050]), np.float16([2054]), ExactSum(), used) == ["values"]


def test_integers_get_no_tolerance_and_no_rounding():
    assert checks(np.int64([2**62]), np.int64([2**62 + 1]), Close(0.5)) == ["values"]
    assert checks(np.int64([2**62 + 1]), np.float64([2**62])) == ["dtype", "values"]


def test_values_are_still_compared_past_a_wrong_shape():
    assert checks(np.float32([[1], [2]]), np.float32([1, 2])) == ["shape"]
    assert checks(np.float32([[1], [2]]), np.float32([1, 3])) == ["shape", "values"]
    assert checks(np.int32([[1, 2]]), np.int32([[1, 3, -1]])) == ["shape", "values"]


def test_moved_data_may_be_rounded_to_f16_only_where_it_was_held_so():
    value = np.float32([0.1])
    rounded = value.astype("float16").astype("float32")
    assert checks(value, rounded, used=F16) == []
    assert checks(value, rounded, used=Arithmetic("FP16", "f32", 0)) == ["values"]
    assert checks(value, np.nextafter(rounded, 1), used=F16) == ["values"]


def test_compression_does_not_excuse_an_overflow():
    compressed = Arithmetic("FP16", "f32", 1)
    assert checks(np.float32([3e38]), np.float32([np.inf]), used=compressed) == ["values"]


def test_close_is_absolute_near_zero_and_relative_above_one():
    assert checks(np.float32([0, 1e6]), np.float32([9e-5, 1e6 + 90]), Close()) == []
    assert checks(np.float32([0]), np.float32([2e-4]), Close()) == ["values"]
    assert checks(np.float32([0]), np.float32([0.04]), Close(), used=F16) == []


def test_no_output_and_a_missing_output_fail():
    for expectations in ({}, {"y:0": Expectation("y", np.zeros(1))}):
        (finding,) = compare(expectations, {}, F32).findings
        assert finding.check == "missing"

"""The shipped entries that excuse a crash, or pin no answer, reach no further than their cause."""

import re

import numpy as np
import pytest
from helpers import ROOT

from common.core.case import Case
from common.core.cell import Cell
from common.core.environment import Environment
from common.engines.pipeline import Pipeline
from common.known.entries import load, load_all
from common.known.matcher import Matcher
from common.targets.package import Package

ENTRIES = load_all(ROOT / "ops")


def entry_of(folder, name):
    return next(entry for entry in load(ROOT / folder) if entry.name == name)


@pytest.fixture(scope="module")
def may_crash():
    """The names of the entries that would excuse a crash of this case, in any cell."""
    with Pipeline() as pipeline:

        def names(folder, operands, attrs, const=(), only=None):
            package = Package.load(ROOT / folder)
            case = package.adopt(Case("probe", operands, attrs, const, only=only))
            facts = pipeline.tensorflow.record(package.folder, case, 0, 60).manifest.facts
            return {
                m.entry.name for m in Matcher(ENTRIES).covering(facts) if "crash" in m.entry.checks
            }

        yield names


def ones(*shape):
    return np.ones(shape, np.float32)


def test_only_memory_races_and_randomness_are_unpredictable_on_the_cpu():
    free = [e for e in ENTRIES if e.unpredictable and not e.predicts and not e.emulated]
    reasons = re.compile("memory|never written|heap|thread writes|race|draws", re.IGNORECASE)
    assert free
    assert [e.name for e in free if not reasons.search(e.unpredictable)] == []


def test_no_entry_is_unpredictable_for_the_sake_of_other_kernels():
    cpu = (entry for entry in ENTRIES if not entry.emulated)
    assert [e.name for e in cpu if re.search("processor|kernel", e.unpredictable or "")] == []


@pytest.mark.parametrize(
    ("kernels", "vnni", "holds"),
    [
        ("avx2", False, True),
        ("avx512", False, True),
        ("avx2", True, False),
        ("avx512", True, False),
    ],
)
def test_pairs_may_saturate_only_without_vnni(kernels, vnni, holds):
    where = Environment("2026.4.1", None, "cpu", kernels=kernels, vnni=vnni)
    entry = entry_of("patterns/quantised_layer", "int8-pairs-saturate")
    assert entry.holds_in(Cell(), where) == holds


@pytest.mark.parametrize(("count", "excuses"), [(5, set()), (6, {"gpu-crash"})])
def test_multinomial_may_crash_only_with_more_draws_than_classes(may_crash, count, excuses):
    operands = {"logits": ones(4, 5), "num_samples": np.int32(count)}
    assert may_crash("ops/multinomial", operands, {}, ("num_samples",)) == excuses


def test_one_slice_of_a_concat_has_no_excuse_for_a_crash(may_crash):
    pair, name = {"x": ones(1, 2, 1, 1), "other": ones(1, 2, 1, 1)}, "no-bounds-for-the-joined-axis"
    attrs = dict(axis=-1, middle=1, start=1, stop=2)
    assert name in may_crash("patterns/concat_slice", pair, attrs)
    assert name not in may_crash("patterns/concat_slice", pair, attrs, only="right")


def test_an_ordinary_dilated_convolution_has_no_excuse_for_a_crash(may_crash):
    convolve = dict(
        op="Conv2D", filter=ones(3, 3, 2, 2).tolist(), strides=[1, 1, 1, 1], dilations=[1, 2, 2, 1],
        padding="EXPLICIT", explicit_paddings=[0, 0, 2, 2, 2, 2, 0, 0],
    )  # fmt: skip
    steps = [convolve, dict(op="FakeQuantWithMinMaxArgs")]
    assert may_crash("patterns/chains", {"x": ones(1, 8, 8, 2)}, {"steps": steps}) == set()


def test_a_transpose_before_a_batched_gather_has_no_excuse_for_a_crash(may_crash):
    operands = {"x": ones(2, 3, 4), "indices": np.int32([[1], [0]]), "first": np.int32([0, 2, 1])}
    const = ("indices", "first")
    assert may_crash("patterns/transpose_gather", operands, {"batch_dims": 1}, const) == set()

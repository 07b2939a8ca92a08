"""A wrong answer that depends on threads is excused for any number of them, and no other is."""

import numpy as np
import pytest
from helpers import ROOT

from common.core.arithmetic import Arithmetic
from common.engines.pipeline import Pipeline
from common.judge.compare import compare_reference
from common.known.entries import load
from common.known.matcher import excuses
from common.targets.package import Package


@pytest.fixture(scope="module")
def pipeline():
    with Pipeline() as started:
        yield started


def judge(pipeline, case_id, name):
    """The case's reference, and a function that tells whether an answer to it would be green."""
    folder = ROOT / "ops" / case_id.partition("-")[0]
    (case,) = (case for case in Package.load(folder).cases if case.id == case_id)
    (entry,) = (entry for entry in load(folder) if entry.name == name)
    reference = pipeline.tensorflow.record(folder, case, 0, 60)
    (output,) = reference.expected

    def green(answer):
        findings = compare_reference(reference, {output: answer}, Arithmetic()).findings
        return all(excuses(entry, found) for found in findings)

    return reference, green


def test_range_may_drift_only_as_added_steps_do(pipeline):
    reference, green = judge(pipeline, "range-long", "steps-accumulate")
    right, step = reference.expected["sequence:0"], np.float32(0.1)
    for threads in (1, 2, 3, 5, 7, 12, 48, 224):
        runs = np.array_split(np.arange(len(right), dtype=np.float32), threads)
        added = [np.add.accumulate([run[0] * step, *[step] * (len(run) - 1)]) for run in runs]
        assert green(np.concatenate(added)), threads
    for wrong in (right + step, right * np.float32(1.001), np.append(right[:-1], right[0])):
        assert not green(wrong)


def test_a_stitched_place_may_hold_only_a_row_that_raced_for_it(pipeline):
    case_id = "dynamic_stitch-float32-1001x3-cover_repeats"
    reference, green = judge(pipeline, case_id, "repeats-race")
    given = reference.operands(1)
    places, rows = (np.concatenate([given[f"{x}0"], given[f"{x}1"]]) for x in ("rows", "x"))

    def written(order):
        merged = np.zeros_like(reference.expected["merged:0"])
        for row in order:
            merged[places[row]] = rows[row]
        return merged

    everything, rng = np.arange(len(places)), np.random.default_rng(0)
    for threads in (2, 3, 16, 256):
        runs = np.array_split(everything, threads)
        assert green(written(np.concatenate([runs[n] for n in rng.permutation(threads)]))), threads
    assert not green(written(everything[::-1]))  # the first always wins
    assert not green(np.roll(written(everything), 1, axis=0))

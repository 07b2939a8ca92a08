"""Damage to the heap can stop a run in any way, but excuses no other case and no wrong answer."""

from dataclasses import replace

import msgspec
import pytest
from helpers import ROOT

from common.core.cell import Cell
from common.core.verdict import Finding
from common.engines.checker import Checker
from common.engines.pipeline import Pipeline
from common.known.answers import Answers
from common.targets.package import Package
from common.targets.workspace import load_targets

FOLDER = ROOT / "ops/fused_batch_norm"
ENTRY = "no-samples-corrupt-the-heap"
STRAY_ERROR = Finding("infer", "error", "RuntimeError: unordered_map::at")


@pytest.fixture(scope="module")
def status():
    """The status of the entry's witness, or of a copy with that record, had it ended so."""
    package = Package.load(FOLDER)
    (witness,) = (case for case in package.cases if case.name == f"witness-{ENTRY}")
    with Pipeline() as pipeline:
        outcome = pipeline.run(pipeline.tensorflow.record(FOLDER, witness, 0, 60), Cell(), 60)
        checker = Checker(pipeline, load_targets(FOLDER)["test"], package, Answers.load(FOLDER))
        entries = checker.entries(outcome.reference, Cell(), 60)

    def judged(finding, marks=None):
        ended = outcome.with_findings([finding])
        if marks is None:
            return checker.judge(ended, entries).status
        manifest = msgspec.structs.replace(ended.reference.manifest, id="copy")
        ended = replace(ended, reference=replace(ended.reference, manifest=manifest))
        answers = Answers({"cpu-fp32-new": "2024.6"}, {("cpu-fp32-new", "copy", ENTRY): marks})
        return replace(checker, answers=answers).judge(ended.amended(id="copy"), entries).status

    return judged


@pytest.mark.parametrize(
    ("finding", "expected"),
    [
        (STRAY_ERROR, "known"),
        (Finding("infer", "crash", "crashed with SIGBUS"), "known"),
        (Finding("infer", "timeout", "no answer within 60 s"), "known"),
        (Finding("compare", "values", "0.0, not nan", "batch_mean"), "known"),  # another entry
        (Finding("compare", "values", "1.0, not 2.0", "batch_mean"), "failed"),
        (Finding("convert", "error", "before the damage"), "failed"),
    ],
)
def test_a_witness_may_stop_in_any_way_once_the_damage_is_done(status, finding, expected):
    assert status(finding) == expected


def test_another_case_may_do_so_only_if_the_damage_is_recorded_for_it(status):
    assert status(STRAY_ERROR, marks=["infer crash"]) == "known"
    assert status(STRAY_ERROR, marks=[]) == "failed"

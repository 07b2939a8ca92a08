"""What an entry of known_failures.toml excuses, and what it does not."""

import msgspec
import pytest
from helpers import ROOT, planted, write

from common.core.cell import Cell
from common.core.environment import Environment
from common.core.errors import BuildError
from common.core.frontend import LEGACY
from common.core.precision import FP16
from common.core.verdict import Finding, Verdict
from common.known import entries as known

ENTRY = """
[[failure]]
name = "flat"
kind = "defect"
cause = "It drops an axis."
cases = ["second"]
cells = ["cpu-*-new"]
openvino = ">=2026,<2027"
stage = "compare"
outputs = ["y"]
checks = ["shape"]
error = '^shape \\[6\\]'
"""
SHAPE = Finding("compare", "shape", "shape [6], not [2, 3]", "y")


def entry(**changes):
    parsed = msgspec.toml.decode(ENTRY)["failure"][0]
    return msgspec.convert({**parsed, **changes}, known.KnownFailure)


def status(*findings, case="op-second", **changes):
    stage = findings[0].stage if findings else None
    verdict = Verdict(case, "op", "failed" if findings else "passed", stage, findings=findings)
    return known.judge(verdict, [entry(**changes)]).status


def test_the_recorded_failure_is_known_in_its_cases_alone():
    assert status(SHAPE) == "known"
    assert status(SHAPE, case="op-secondary") == "failed"


@pytest.mark.parametrize(
    "other",
    [
        Finding("compare", "values", "shape [6]: 1 of 6 values differ", "y"),
        Finding("compare", "shape", "shape [6], not [2, 3]", "z"),
        Finding("compare", "shape", "shape [3, 2], not [2, 3]", "y"),
        Finding("infer", "crash", "shape [6]"),
    ],
)
def test_another_check_output_error_or_stage_is_not_excused(other):
    assert status(other) == status(SHAPE, other) == "failed"


def test_a_pass_is_fixed_unless_intermittent():
    assert status() == "fixed"
    assert status(intermittent=True) == "passed"


@pytest.mark.parametrize(
    ("changes", "cell", "version", "emulated", "holds"),
    [
        ({}, Cell(), "2026.4.1-22982-e213a147257-releases/2026/4", False, True),
        ({}, Cell(), "2027.0.0-1-abc", False, False),
        ({}, Cell(frontend=LEGACY), "2026.4.1", False, False),
        ({"cells": ["gpu-*"], "emulated": True}, Cell("GPU.1"), "2026.4.1", True, True),
        ({"cells": ["gpu-*"], "emulated": True}, Cell("GPU"), "2026.4.1", False, False),
        ({"computed_in": "f16"}, Cell(precision=FP16), "2026.4.1", False, False),
        ({"computed_in": ["f16", "bf16"]}, Cell(precision=FP16), "2026.4.1", False, False),
        ({"computed_in": ["f32", "bf16"]}, Cell(precision=FP16), "2026.4.1", False, True),
    ],
)
def test_where_an_entry_holds(changes, cell, version, emulated, holds):
    where = Environment(version, None, "", emulated=emulated, precision_used="f32")
    assert entry(**changes).holds_in(cell, where) is holds


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ('["second"]', '["second", "gone"]', "'gone' matches none of the op's cases"),
        ("cause =", "why =", "unknown field `why`"),
        (">=2026,<2027", "2026", "must be a range"),
        ("cpu-*-new", "tpu-*", "matches no cell"),
        ('outputs = ["y"]', "", "must name its `outputs`"),
        ("[[failure]]", "schema = 2\n[[failure]]", "newer than this layercheck"),
        ("[[failure]]", "[[failure]", "known_failures.toml"),
    ],
)
def test_a_bad_entry_is_refused(tmp_path, old, new, said):
    write(tmp_path / known.FILE_NAME, ENTRY.replace(old, new))
    with pytest.raises(BuildError) as refusal:
        known.load(tmp_path, ["op-second"])
    assert said in str(refusal.value)


def test_crlf_and_a_byte_order_mark_change_nothing(tmp_path):
    (tmp_path / known.FILE_NAME).write_bytes(ENTRY.replace("\n", "\r\n").encode("utf-8-sig"))
    assert known.load(tmp_path) == [entry()]


def test_keywords_may_be_typed_in_capitals(tmp_path):
    typed = ENTRY.replace('"defect"', '"Defect"').replace('["shape"]', '["SHAPE"]')
    (tmp_path / known.FILE_NAME).write_text(typed)
    assert known.load(tmp_path) == [entry()]


def test_a_known_crash_is_green_until_it_is_fixed(space):
    crash = ENTRY.partition("stage")[0] + 'stage = "convert"\nchecks = ["crash"]\nerror = "SIGSEGV"'
    space.add_op(known_failures_toml=crash.replace(",<2027", ""))
    done = space.run("test", env=planted("crash:second"))
    assert (done.code, done.statuses()["negate-second"]) == (0, "known")
    done = space.run("test", env=planted(""))
    assert (done.code, done.statuses()["negate-second"]) == (3, "fixed")


def test_an_entry_for_no_case_is_an_error_whatever_is_selected(space):
    space.add_op(known_failures_toml=ENTRY.replace("second", "gone"))
    done = space.run("test", "-k", "first")
    assert done.code == 1
    assert "matches none of the op's cases" in done.text


def test_the_page_of_known_failures_is_current(space):
    page = (ROOT / "docs/known-failures.md").read_text(encoding="utf-8")
    assert space.run("query", "--known-failures").text == page

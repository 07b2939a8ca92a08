"""answers.json holds an entry to the cases that showed its cause, and to what they gave."""

import re

import msgspec
import numpy as np
import pytest
from helpers import planted

from common.core.arithmetic import Arithmetic
from common.core.cell import Cell
from common.core.environment import Environment
from common.core.errors import BuildError
from common.core.verdict import Finding, Verdict
from common.judge.sketch import are_alike, sketch_of
from common.known.answers import Answers, is_same_failure, marks_of
from common.known.entries import KnownFailure
from common.known.matcher import judge

HERE = Environment("2026.4.1-1-abc", None, "any", precision_used="f32")
ENTRY = KnownFailure(
    name="wide", kind="defect", cause="Any.", cells=("*",), stage=("infer", "compare"),
    when={"op": "*"}, checks=("values", "crash"), witness={},
)  # fmt: skip
CRASH = Finding("infer", "crash", "SIGSEGV")


def wrong(answer, **more):
    return Finding("compare", "values", "differ", "y", answer=answer, **more)


def judged(case, findings, entry):
    status = "failed" if findings else "passed"
    return judge(Verdict(case, "op", status, findings=tuple(findings)), [entry])


def recorded(folder, entry, **cases):
    answers = Answers.load(folder)
    verdicts = [judged(case, findings, entry) for case, findings in cases.items()]
    marked = [msgspec.structs.replace(v, marks=marks_of(v, [entry])) for v in verdicts]
    answers.add(marked, Cell(), HERE)
    answers.save(folder)
    return Answers.load(folder)


def status(answers, case, *findings, entry=ENTRY, where=HERE):
    return answers.hold(judged(case, findings, entry), [entry], Cell(), where).status


def test_an_entry_excuses_only_what_was_recorded(tmp_path):
    recorded(tmp_path, ENTRY, right=[], off=[wrong("a")])
    answers = recorded(tmp_path, ENTRY, off=[wrong("b")])  # on another processor
    assert [status(answers, "off", wrong(x)) for x in "abc"] == ["known", "known", "failed"]
    assert status(answers, "off", CRASH) == "failed"
    assert status(answers, "off") == "passed"
    assert status(answers, "right", wrong("a")) == status(answers, "right", CRASH) == "failed"


def test_a_case_is_mended_only_when_what_was_recorded_is_gone(tmp_path):
    stray = msgspec.structs.replace(ENTRY, unpredictable="It is never written.")
    for entry, case, findings, mended in [
        (ENTRY, "off", [], ("wide",)),
        (ENTRY, "off", [wrong("b")], ()),
        (ENTRY, "right", [], ()),
        (stray, "off", [], ()),
    ]:
        answers = recorded(tmp_path, entry, right=[], off=[wrong("a")])
        assert answers.hold(judged(case, findings, entry), [entry], Cell(), HERE).mended == mended


def test_later_releases_are_held_and_older_ones_and_other_precisions_are_not(tmp_path):
    answers = recorded(tmp_path, ENTRY, right=[])
    for change, expected in [
        ({"openvino": "2027.0.0-5-mine"}, "failed"),
        ({"openvino": "2025.4.1"}, "known"),
        ({"precision_used": "f16"}, "known"),
        ({"kernels": "sse41"}, "known"),
        ({"kernels": "avx2"}, "failed"),
    ]:
        where = msgspec.structs.replace(HERE, **change)
        assert status(answers, "right", wrong("a"), where=where) == expected


def test_stray_memory_is_free_only_in_the_cases_that_show_it(tmp_path):
    stray = msgspec.structs.replace(ENTRY, unpredictable="It is never written.")
    answers = recorded(tmp_path, stray, right=[], off=[wrong("a")])
    assert status(answers, "off", wrong("b"), entry=stray) == "known"
    assert status(answers, "right", wrong("b"), entry=stray) == "failed"


def test_a_prediction_does_not_excuse_a_case_that_passed(tmp_path):
    entry = msgspec.structs.replace(ENTRY, predicts="rounded")
    first, second = (wrong(answer, predicted_by=("rounded",)) for answer in "ab")
    answers = recorded(tmp_path, entry, right=[], off=[first])
    assert status(answers, "off", second, entry=entry) == "known"
    assert status(answers, "right", second, entry=entry) == "failed"


def test_mutate_tells_a_wider_excuse_from_the_same_failure():
    right, off, other = (judged("a", f, ENTRY) for f in ([], [wrong("a")], [wrong("b")]))
    assert is_same_failure(off, off, [ENTRY])
    assert not is_same_failure(off, other, [ENTRY])
    assert not is_same_failure(right, off, [ENTRY])


def test_a_case_that_the_record_lacks_fails_where_it_is_required(tmp_path):
    answers = recorded(tmp_path, ENTRY, old=[])
    for case, expected in [("old", "passed"), ("new", "failed")]:
        verdict = judged(case, [], ENTRY)
        assert answers.require(verdict, marks_of(verdict, [ENTRY]), Cell(), HERE).status == expected


@pytest.mark.parametrize(
    "text", ['{"schema": 2}', "<<<<<<< HEAD", '{"since": {"cpu-fp32-new": "soon"}}']
)
def test_a_damaged_record_is_refused(tmp_path, text):
    (tmp_path / "answers.json").write_text(text)
    with pytest.raises(BuildError, match=r"answers\.json"):
        Answers.load(tmp_path)


@pytest.mark.parametrize("scale", [1e-30, 1, 1e30])
@pytest.mark.parametrize("size", [2, 60, 3000])
def test_a_sketch_ignores_last_digits_and_notices_any_one_element(scale, size):
    rng = np.random.default_rng(size)
    expected, actual = (scale * rng.uniform(1, 2, (2, size))).astype("float32")

    def is_alike(other):
        pair = (sketch_of(x, expected, np.ones(size, bool), Arithmetic()) for x in (actual, other))
        return are_alike(*pair)

    assert is_alike(actual * rng.uniform(1 - 2e-6, 1 + 2e-6, size).astype("float32"))
    assert not is_alike(actual[::-1])
    for place, factor in zip(rng.integers(size, size=4), [1.05, -1, np.nan, np.inf], strict=True):
        assert not is_alike(np.where(np.arange(size) == place, actual * factor, actual))


# A real defect, and an entry that is far wider than it: OpenVINO rounds negative quotients up.
QUOTIENTS = """x=Tensor(["int32"], shapes=[(2,)]), picked=[
    Case("off", {"x": np.int32([-7, -9])}), Case("right", {"x": np.int32([7, 9])})]"""
WIDE = """
    [[failure]]
    name = "wide"
    kind = "defect"
    cause = "It adds one to a negative quotient."
    cells = ["*-new"]
    when = { op = "Div" }
    stage = "compare"
    witness = { x = [-7], gives = [-2] }
    """


def test_garbage_is_red_once_the_answers_are_recorded(space):
    builder = "lambda x: {'y': tf.raw_ops.Div(x=x, y=x * 0 + 2)}"
    space.describe_op("half", "Div", builder, QUOTIENTS, known_failures_toml=WIDE)
    unrecorded = space.run("mutate").text
    assert "garbage for every number: SURVIVES" in unrecorded
    assert re.search(r"With garbage for every number, [1-9]\d* of \d+ answers stay", unrecorded)
    statuses = space.run("test", "--record-answers").statuses()
    assert (statuses["half-off"], statuses["half-right"]) == ("known", "passed")
    listed = space.run("mutate", "--all").text
    count = re.search(r"garbage for every number: caught \(in all (\d+) answers", listed)[1]
    assert f"With garbage for every number, 0 of {count} answers stay green." in listed
    cases = ["test", "--case=half-off", "--case=half-right"]
    assert space.run(*cases, "--require-answers").code == 0
    for seed in ("0", "1"):
        done = space.run(*cases, "--seed", seed, env=planted("garbage"))
        assert {done.statuses()[case] for case in ("half-off", "half-right")} == {"failed"}
        assert "went wrong in another way" in done.text
        assert "did not show it" in done.text
        assert re.search(r"It adds one to a negative quotient.\s+recorded: y values ", done.text)


def test_a_product_that_overflows_has_no_slack_for_garbage(space):
    done = space.run("test", "mul", "--case=mul-int32-3x4x5-large", env=planted("garbage"))
    assert done.code == 3

"""Comparing two runs, and the reports. Most of these tests write results of their own."""

import contextlib
import os
import pty
import re
from xml.etree import ElementTree

import pytest
from helpers import write
from msgspec.structs import replace

from common.commands.compare import classify
from common.core.environment import Environment
from common.core.results import Origin, Results
from common.core.verdict import Cause, Finding, Verdict
from common.reports import markdown, results, terminal
from common.reports.joining import columns

HOSTILE = "</script><img src=x onerror=\"document.title='hacked'\">'|`\x1b[31m\x00]]>{{7*7}}"
SHAPE = Finding("compare", "shape", "shape [1], not []", "y")
VALUES = Finding("compare", "values", "1 of 2 values differ", "y")
WRONG = replace(VALUES, answer="a")
SKETCHED = replace(WRONG, sketch="1~0.01")
CRASH = Finding("infer", "crash", "crashed with SIGSEGV")
CPU = Environment("2026.4.1", "2.22.0", "A CPU")
ORIGIN = Origin("2026-01-02T03:04:05+00:00", "/nowhere/ops", "harness", {"op": "files"})
PAGES = ("summary.md", "report.html", "junit.xml")


def verdict(*findings, name="case", status=None):
    status = status or ("failed" if findings else "passed")
    stage = findings[0].stage if findings else None
    return Verdict(name, "op", status, stage, findings=findings, dtype="int32")


def store(folder, cases, cell="cpu-fp32-new", **more):
    environment = replace(CPU, emulated=cell.startswith("gpu"))
    results.write(folder / cell, Results(cell=cell, environment=environment, cases=cases, **more))


@pytest.mark.parametrize(
    ("before", "after", "heading"),
    [
        (verdict(), verdict(VALUES), "Regressed"),
        (verdict(), verdict(VALUES, status="known"), "Regressed"),
        (verdict(SHAPE), verdict(SHAPE, VALUES), "Regressed"),
        (verdict(SHAPE, status="known"), verdict(CRASH), "Regressed"),
        (verdict(SHAPE, status="known"), verdict(VALUES), "Regressed"),
        (verdict(VALUES, status="known"), verdict(status="fixed"), "Fixed"),
        (verdict(VALUES), verdict(CRASH), "Fails in a new way"),
        (verdict(WRONG), verdict(replace(WRONG, answer="b"), status="known"), "Fails in a new way"),
        (
            verdict(SHAPE),
            verdict(replace(SHAPE, message="shape [2], not []")),
            "Fails in a new way",
        ),
        (verdict(VALUES), verdict(replace(VALUES, detail="[0] is 7")), "Fails in a new way"),
        (verdict(WRONG), verdict(replace(WRONG, detail="a last bit")), None),
        (verdict(VALUES), verdict(WRONG), None),
        (verdict(SKETCHED), verdict(replace(SKETCHED, answer="b", sketch="1.001~0.01")), None),
        (verdict(SKETCHED), verdict(replace(SKETCHED, sketch="1.1~0.01")), "Fails in a new way"),
        (verdict(), verdict(status="skipped"), "Only before"),
        (None, verdict(VALUES), "Only after"),
        (verdict(VALUES, status="known"), verdict(VALUES), None),
    ],
)
def test_compare_judges_what_happened(before, after, heading):
    assert (classify(before, after) or [None])[0] == heading


def test_compare_fails_on_a_regression_even_between_cells(space):
    store(space.folder / "a", [verdict()])
    store(space.folder / "b", [verdict(VALUES)], "gpu-fp16-new")
    forwards, backwards = space.run("compare", "a", "b/"), space.run("compare", "b", "a")
    assert (forwards.code, "Regressed: 1\n  op: y: wrong values" in forwards.text) == (3, True)
    assert (backwards.code, "Fixed: 1" in backwards.text) == (0, True)
    assert "emulated" in forwards.text


def test_compare_fails_on_another_wrong_answer_and_shows_the_entry(space):
    known = verdict(replace(WRONG, known="rounds"), status="known")
    store(space.folder / "a", [replace(known, causes=(Cause("rounds", "defect", "It rounds."),))])
    store(space.folder / "b", [verdict(replace(WRONG, answer="b", message="2 of 2 differ"))])
    done = space.run("compare", "a", "b")
    assert (done.code, "another wrong answer: rounds: It rounds." in done.text) == (3, True)
    assert "before: y: 1 of 2 values differ (recorded as rounds)" in done.text
    assert "after:  y: 2 of 2 differ" in done.text


def test_an_error_that_repeats_is_one_group_and_wrong_answers_are_not():
    said = ["No rule for Op_1 in /tmp/x", "Other", "No rule for Op_22 in /tmp/abc"]
    first, other, alike = (Finding("convert", "error", message) for message in said)
    findings = [CRASH, first, VALUES, CRASH, VALUES, other, alike]
    groups = terminal.by_error(verdict(f, name=str(n)) for n, f in enumerate(findings))
    assert ["".join(case.id for case in group) for group in groups] == ["03", "16", "2", "4", "5"]


def test_an_op_that_was_skipped_whole_is_not_green():
    skipped = [Verdict(f"{op}-b", op, "skipped", message="no tokenizers") for op in ("op", "text")]
    run = Results(cell="cpu-fp32-new", environment=CPU, cases=[verdict(), *skipped])
    assert terminal.state([run]) == "nothing checked of 1 op, and no failure in the rest"
    summary = markdown.summary([run])
    assert "skipped: no tokenizers (2 cases)" in summary
    assert "UNCHECKED in cpu-fp32-new, since every case was skipped: text" in summary


def test_an_incomplete_run_is_not_called_green(space):
    store(space.folder / "a", [verdict()], shard="1/2")
    store(space.folder / "b", [verdict()], interrupted=True)
    assert space.run("compare", "a", "b").code == 8
    assert space.run("report", "a").code == 8
    assert "layercheck: incomplete" in (space.folder / "out/summary.md").read_text()
    for path in ("out/junit.xml", "b/cpu-fp32-new/junit.xml"):
        assert ElementTree.parse(space.folder / path).find("testsuite").get("errors") == "1"


@pytest.mark.parametrize(
    ("other", "runs"),
    [
        ({}, 1),
        ({"selection": "-k int32"}, 2),
        ({"tier": "nightly"}, 2),
        ({"shard": "2/3"}, 2),
        ({"shard": None}, 2),
        ({"origin": replace(ORIGIN, ops={"op": "edited"})}, 2),
        ({"environment": replace(CPU, device="GPU.1")}, 2),
        ({"environment": replace(CPU, isa="avx2")}, 2),
    ],
)
def test_only_the_shards_of_one_run_are_joined(other, runs):
    first = Results(cell="cpu-fp32-new", environment=CPU, origin=ORIGIN, shard="1/2", cases=[])
    joined = columns([first, replace(first, **{"shard": "2/2", **other})])
    assert (len(joined), joined[0].lacks_shards) == (runs, runs > 1)


def test_shards_from_two_machines_say_so():
    first = Results(cell="cpu-fp32-new", environment=CPU, shard="1/2", cases=[])
    second = replace(first, shard="2/2", environment=replace(CPU, device_name="Another"))
    assert "on 2 kinds of device" in terminal.caveats(*columns([first, second]))


def test_results_tell_their_age_and_what_they_left_out(space):
    def said_everywhere(mark, on_the_page=None):
        table = space.run("table").text
        assert space.run("report").code == 0
        pages = [(space.folder / "out" / name).read_text() for name in PAGES]
        marks = [mark, mark, on_the_page or mark, mark]
        assert all(map(str.__contains__, (table, *pages), marks)), table
        return pages[0].splitlines()[0]

    folder = space.add_op()
    space.run("test", "-k", "first")
    assert said_everywhere("partial: -k first") == "## layercheck: green (partial)"
    made = space.run("test").results()["origin"]["made"]
    assert said_everywhere(made) == "## layercheck: green"
    write(folder / "known_failures.toml", "# edited")
    space.add_op("added")
    listed = '"changed":["negate","added"]'  # the page's script writes the sentence
    assert said_everywhere("stale: negate, added changed", listed) == "## layercheck: stale"


def test_many_skipped_ops_are_named_in_one_line_and_get_no_rows():
    cases = [Verdict(f"op{n}-a", f"op{n}", "skipped") for n in range(30)]
    run = Results(cell="cpu-fp32-new", environment=CPU, cases=[*cases, Verdict("x", "x", "failed")])
    assert terminal.matrices([run])[0][1:] == [["x", "1 failed"]]
    assert terminal.unchecked_lines(run)[-1].count(" op") == 30


def test_only_the_commonest_reasons_for_skips_are_printed():
    reasons = [*(f"rare {n}" for n in range(20)), "usual", "usual"]
    cases = [Verdict(f"a-{n}", "a", "skipped", message=why) for n, why in enumerate(reasons)]
    lines = terminal.unchecked_lines(Results(cell="cpu-fp32-new", environment=CPU, cases=cases))
    assert lines[0] == "skipped: usual (2 cases)"
    assert lines[12] == "skipped: 9 cases more, whose reasons are in results.json"


def test_a_long_table_has_the_red_ops_and_a_total_for_each_family():
    cases = [Verdict(f"op{n}-a", f"op{n}", "passed") for n in range(30)]
    cases += [Verdict("op7-b", "op7", "failed"), Verdict("idle-a", "idle", "skipped")]
    families = {f"op{n}": ("even", "odd")[n % 2] for n in range(30)}
    run = Results(cell="cpu-fp32-new", environment=CPU, families=families, cases=cases)
    ops, totals = terminal.matrices([run])
    assert ops[1:] == [["idle", "1 skipped (unchecked)"], ["op7", "1 passed, 1 failed"]]
    assert totals == [
        ["family", "cpu-fp32-new\n(undated)"],
        ["even (15 ops)", "15 passed"],
        ["odd (15 ops)", "15 passed, 1 failed"],
        ["other (1 op)", "1 skipped (unchecked)"],
        ["total", "30 passed, 1 skipped, 1 failed"],
    ]


def test_the_summary_has_one_row_for_a_cause_that_ops_share():
    known = replace(verdict(VALUES, status="known"), causes=(Cause("n", "defect", "It rounds."),))
    cases = [known, known, replace(known, op="add")]
    summary = markdown.summary([Results(cell="cpu-fp32-new", environment=CPU, cases=cases)])
    assert "| add, op | defect | It rounds. | 3 |" in summary


def test_on_a_terminal_progress_is_drawn_as_text_and_then_erased(monkeypatch):
    screen, line = pty.openpty()
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(os, "dup", lambda _: line)
    with terminal.Progress("[red]cell") as progress:
        progress.total = 2
        progress.advance("passed")
    drawn = ""
    with contextlib.suppress(OSError):  # which is how a terminal says that its other end is closed
        while chunk := os.read(screen, 1 << 16):
            drawn += chunk.decode()
    os.close(screen)
    assert re.search(r"\[red\]cell \[\d+ s\] 1/2: 1 passed", drawn), drawn
    assert drawn.endswith("\x1b[2K")


def test_progress_tells_the_time_left():
    assert terminal.time_left(11, 41, seconds=5) == "; about 15 s left"
    assert terminal.time_left(11, 3611, seconds=5) == "; about 30 min left"
    assert terminal.time_left(1, 41, seconds=0) == ""


@pytest.fixture
def reported(space):
    hostile = replace(
        verdict(replace(CRASH, message=HOSTILE, detail=HOSTILE), name=HOSTILE),
        op=HOSTILE, message=HOSTILE, rerun=HOSTILE,
        causes=(Cause("n", "defect", HOSTILE, "javascript:alert(1)"),),
    )  # fmt: skip
    many = [replace(verdict(name=f"case-{n}"), tolerance_used=0.25) for n in range(1300)]
    store(space.folder / "one", [hostile, *many[:650]], shard="1/2")
    store(space.folder / "two", many[650:], shard="2/2")
    store(space.folder / "two", many, "gpu-fp16-new")
    assert space.run("report", "one", "two").code == 0
    return space.folder


def test_hostile_text_stays_text_in_junit_and_markdown(reported):
    case = ElementTree.parse(reported / "one/cpu-fp32-new/junit.xml").find(".//testcase")
    assert case.get("name") == HOSTILE.replace("\x1b", r"\x1b").replace("\x00", r"\x00")
    summary = (reported / "out/summary.md").read_text()
    assert not re.search(r"<img|</script|\x1b|\x00|[^\\]`|'\|", summary)
    assert "1300 passed, 1 failed" in summary


@pytest.mark.parametrize(
    ("unpredictable", "heading"), [(True, None), (False, "Fails in a new way")]
)
def test_compare_does_not_take_stray_memory_for_a_change(unpredictable, heading):
    def giving(answer):
        found = Finding("compare", "values", "differs", "y", known="stray", answer=answer)
        cause = Cause("stray", "defect", "It reads stray memory.", unpredictable=unpredictable)
        return Verdict("op-a", "op", "known", "compare", findings=(found,), causes=(cause,))

    assert (classify(giving("aa"), giving("bb")) or [None])[0] == heading

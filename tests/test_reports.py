"""Comparing two runs, and the reports. These read stored results, so the tests write their own."""

import html
import json
import os
import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest
from msgspec.structs import replace

from common.commands.compare import classify
from common.core.verdict import Cause, Environment, Finding, Results, Verdict
from common.reports import results

HOSTILE = "</script><img src=x onerror=\"document.title='hacked'\">'|`\x1b[31m\x00]]>{{7*7}}"
SHAPE = Finding("compare", "shape", "shape [1], not []", "y")
VALUES = Finding("compare", "values", "1 of 2 values differ", "y")
CRASH = Finding("infer", "crash", "crashed with SIGSEGV")


def verdict(*findings, name="case", status=None):
    status = status or ("failed" if findings else "passed")
    stage = findings[0].stage if findings else None
    return Verdict(name, "op", status, stage, findings=findings, dtype="int32")


def store(folder, cases, cell="cpu-fp32-new", **more):
    environment = Environment("2026.4.1", "2.22.0", "A CPU", emulated=cell.startswith("gpu"))
    return results.write(folder, Results(cell=cell, environment=environment, cases=cases, **more))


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


def test_an_incomplete_run_is_not_called_green(space):
    store(space.folder / "a", [verdict()], shard="1/2")
    store(space.folder / "b", [verdict()], interrupted=True)
    assert space.run("compare", "a", "b").code == 8
    space.run("report", "a")
    assert "layercheck: incomplete" in (space.folder / "out/summary.md").read_text()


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


def test_the_page_draws_and_filters_in_a_browser(reported):
    browser = shutil.which("chromium") or shutil.which("google-chrome")
    if not browser:
        pytest.skip("needs chromium on PATH")
    probe = """<script>
        const seen = [], form = document.getElementById("filters");
        for (const [name, value] of [["op", "op"], ["cell", "1"], ["text", "CASE-12"], ["status", "failed"]]) {
          form.elements[name].value = value;
          form.dispatchEvent(new Event("input"));
          seen.push(document.getElementById("count").textContent.split(" shown")[0]);
        }
        form.reset(); form.dispatchEvent(new Event("input"));
        const text = (id) => document.getElementById(id).textContent;
        document.body.textContent = JSON.stringify({seen, title: document.title,
          elements: document.querySelectorAll("img, a").length,
          ...Object.fromEntries(["matrix", "support", "tolerance", "cases"].map((id) => [id, text(id)]))});
        </script>"""  # noqa: E501
    page = reported / "probe.html"
    page.write_text((reported / "out/report.html").read_text() + probe)
    flags = [
        "--headless", "--disable-gpu", "--no-first-run", "--disable-background-networking",
        "--disable-component-update", "--disable-sync", f"--user-data-dir={reported / 'profile'}",
        *["--no-sandbox"] * (os.geteuid() == 0),
    ]  # fmt: skip
    dom = subprocess.run(
        [browser, *flags, "--dump-dom", page.as_uri()], capture_output=True, text=True
    )
    found = json.loads(html.unescape(re.search(r"<body>(.*)</body>", dom.stdout, re.DOTALL)[1]))
    assert found["seen"] == ["200 of 2600", "200 of 1300", "111 of 111", "0 of 0"]
    assert (found["title"], found["elements"]) == ("layercheck report", 0)
    assert HOSTILE.partition("\x1b")[0] in found["cases"]
    assert "emulated" in found["matrix"]
    assert "2600/2600" in found["support"]
    assert "25.0%" in found["tolerance"]

"""The defects in report.html, in Chromium."""

import os

from helpers import BIN
from page_fixtures import (
    NEW,
    case,
    copied,
    store,
)
from playwright.sync_api import expect


def test_defects_are_ranked_by_harm_and_ops_by_how_slow_they_are(page, visit):
    visit("view=defects&q=the+cause+of")
    names = page.locator(".paged h4 a")
    expect(names).to_contain_text(["rounds", "dies", "legacy-dtypes", "no-rule"])
    page.select_option("[name=show]", "refused")
    expect(page.locator(".paged h4")).to_contain_text(["⊘ refused legacy-dtypes", "⊘ refused no-"])
    page.get_by_role("link", name="Slower").click()
    expect(page.locator("tbody tr")).to_contain_text(["1. op27.00×", "2. mul2.00×"])
    expect(page.locator("main")).to_contain_text("not found slower: op1")


def test_a_defect_that_no_result_shows_is_listed_with_its_recorded_witness(page, visit, space):
    store(space.folder / "out", NEW, [case("mul", "float32")])
    assert space.run("report").code == 0
    visit("view=defects&q=div/negative-quotient", space.folder / "out/report.html")
    card = page.locator(".paged > li").first
    expect(card).to_contain_text("not in these results")
    expect(card.locator(".witness dd")).to_contain_text(["[-7]", "[-2]"])


def test_a_real_witness_reads_the_same_in_the_terminal_and_its_command_runs(page, visit, space):
    ran = space.run("test", "div", "--case", "div-witness-negative-quotient")
    answers = "TensorFlow: z = int32[1] [-3] OpenVINO: z = int32[1] [-2]"
    assert ran.code == 0
    assert f"{answers} negative-quotient: The new frontend" in " ".join(ran.text.split())
    assert space.run("report").code == 0
    visit("view=op&op=div", space.folder / "out/report.html")
    card = page.locator("#defects > ol > li", has_text="negative-quotient")
    expect(card.locator(".witness dd")).to_contain_text(["[-7]", "[-3]", "[-2]"])
    told = " ".join(space.run("query", "--known-failures", "Div").text.split())
    assert "int32 0/1 right, 1 silently wrong" in told
    assert answers in told
    path = {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
    done = space.call("sh", "-c", copied(page, card.get_by_role("button")), env=path)
    assert (done.code, done.statuses()) == (0, {"div-witness-negative-quotient": "known"})

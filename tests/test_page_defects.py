"""The defects in report.html, in Chromium."""

import os
import re

import pytest
from helpers import BIN, ROOT
from page_fixtures import (
    CPU,
    NEW,
    case,
    copied,
    page_of,
)
from playwright.sync_api import expect

from common.core.cell import Cell
from common.core.results import Results
from common.reports import recorded

PATH = {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}


def test_defects_are_ranked_by_harm_and_ops_by_how_slow_they_are(page, visit):
    visit("view=defects&q=the+cause+of")
    names = page.locator(".paged h4 a")
    page.select_option("[name=live]", "anywhere")
    expect(names).to_contain_text(["mul/rounds", "dies", "eye/no-rule", "mul/legacy-dtypes"])
    page.select_option("[name=show]", "refused")
    expect(page.locator(".paged h4")).to_contain_text(["⊘ refused eye/no-", "⊘ refused mul/leg"])
    page.click("#clear")
    page.get_by_role("link", name="Slower").click()
    expect(page.locator("tbody tr")).to_contain_text(["1. op27.00×", "2. mul2.00×"])
    expect(page.locator("main")).to_contain_text("not found slower: op1")


@pytest.fixture(scope="module")
def of_one_case(tmp_path_factory):
    """A page whose run shows no defect, so all that it says of them is from their entries."""
    return page_of(
        tmp_path_factory, Results(cell=NEW, environment=CPU, cases=[case("mul", "int8")])
    )


def test_a_defect_that_no_run_showed_has_both_answers_and_a_script_that_fails(
    page, visit, of_one_case, space
):
    visit("view=defects&q=div/negative-quotient", of_one_case)
    card = page.locator(".paged > li").first
    expect(card.locator(".witness dd")).to_contain_text(["[-7]", "[-3]", "[-2]"])
    command = copied(page, card.get_by_role("button"))
    done = space.call("sh", "-c", f"{command} > it.py && python it.py", env=PATH)
    assert (done.code, "AssertionError: z: wrong values" in done.text) == (1, True), done.text


def test_the_list_has_what_is_live_and_filters_by_part_kind_and_cure(page, visit, of_one_case):
    entries = [each.entry for each in recorded.load(ROOT / "ops", pytest.fail)]
    live = [entry for entry in entries if entry.holds_in(Cell(), CPU)]

    def counted(wanted):
        return re.compile(rf"^{len({entry.cause_key for entry in wanted})} of ")

    visit("view=defects", of_one_case)
    expect(page.locator("#count")).to_have_text(counted(live))
    component = live[0].component
    for name, value, fits in [
        ("component", component, lambda entry: entry.component == component),
        ("kind", "limitation", lambda entry: entry.kind == "limitation"),
        ("cured", "no", lambda entry: not entry.repair),
    ]:
        page.select_option(f"[name={name}]", value)
        live = list(filter(fits, live))
        expect(page.locator("#count")).to_have_text(counted(live))
    page.click("#clear")
    page.get_by_text("more in other cells or releases").click()
    expect(page.locator("#count")).to_have_text(counted(entries))


def test_a_real_witness_reads_the_same_in_the_terminal_and_its_command_runs(page, visit, space):
    ran = space.run("test", "div", "--case", "div-witness-negative-quotient")
    answers = "TensorFlow: z = int32[1] [-3] OpenVINO: z = int32[1] [-2]"
    assert ran.code == 0
    assert f"{answers} negative-quotient: The CPU plugin" in " ".join(ran.text.split())
    assert space.run("report").code == 0
    visit("view=op&op=div", space.folder / "out/report.html")
    card = page.locator("#defects > ol > li", has_text="negative-quotient")
    expect(card.locator(".witness dd")).to_contain_text(["[-7]", "[-3]", "[-2]"])
    told = " ".join(space.run("query", "--known-failures", "Div").text.split())
    assert "int32 0/1 right, 1 silently wrong" in told
    assert answers in told
    done = space.call("sh", "-c", copied(page, card.get_by_role("button").last), env=PATH)
    assert (done.code, done.statuses()) == (0, {"div-witness-negative-quotient": "known"})

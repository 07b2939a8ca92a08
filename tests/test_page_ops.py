"""Can I use this op? The answers of report.html, in Chromium."""

import tarfile

from helpers import ROOT
from page_fixtures import CPU, LEGACY, NEW, case, copied, square, store_timing
from playwright.sync_api import expect

from common.core.results import Origin, Results
from common.reports import results


def test_it_opens_with_what_is_red_and_then_tells_five_outcomes_apart(page, visit):
    visit()
    expect(page.locator("#headline")).to_contain_text("1 red")
    assert page.locator("#red").bounding_box()["y"] < page.locator("#legend").bounding_box()["y"]
    kinds = [("mul", "float32"), ("mul", "int32"), ("mul", "int8"), ("eye", "float32")]
    squares = [square(page, *kind) for kind in [*kinds, ("mul", "string")]]
    assert [each.text_content() for each in squares] == [
        "✓ 300/300",
        "≠ 1/2",
        "✕ 0/1",
        "⊘ 0/1",
        "·",
    ]
    assert (
        len({each.evaluate("(a) => getComputedStyle(a).backgroundColor") for each in squares}) == 5
    )
    expect(page.locator("#legend")).to_contain_text("silently wrong")
    expect(page.locator("tr", has_text="eye")).to_contain_text("needs our extension")
    expect(square(page, "eye", "float32, with our extension")).to_contain_text(" 1/1")
    company = page.locator("section", has_text="Ops in company")
    expect(company.locator("tbody th")).to_have_text(["fused ⚠ 1 warning"])
    company.get_by_text("1 warning").click()
    expect(page.locator(".paged")).to_contain_text("SoftmaxFusion did not fire")


def test_cells_are_not_pooled_and_no_filter_changes_a_figure(page, visit):
    visit()
    expect(square(page, "mul", "bfloat16")).to_have_text("△ 1/1")
    assert "covered by bfloat16-constant" in square(page, "mul", "bfloat16").get_attribute("title")
    for name, value in [("show", "wrong"), ("dtype", "int32"), ("family", "arithmetic")]:
        page.select_option(f"[name={name}]", value)
        expect(page.locator("tbody th")).to_have_text(["mul"])
        expect(square(page, "mul", "int32")).to_have_text("≠ 1/2")
        expect(square(page, "mul", "float32")).to_have_text("✓ 300/300")
    page.select_option("[name=cell]", LEGACY)
    page.fill("[name=q]", "legacy")
    expect(page.locator("#count")).to_have_text("0 of 3 packages shown.")
    page.click("#clear")
    expect(page.locator("#count")).to_have_text("3 of 3 packages shown.")
    expect(square(page, "mul", "bfloat16")).to_have_text("⊘ 0/1")


def test_an_ops_view_has_its_witnesses_releases_bound_and_benchmarks(page, visit):
    visit()
    square(page, "mul", "int32").click()
    card = page.locator("#defects > ol > li")
    expect(card).to_have_count(1)
    expect(card.locator(".witness dd")).to_contain_text(["[4097]", "[16785409]", "[16785408]"])
    expect(card).to_contain_text("from 2025, fixed in 2026.5")
    command = "layercheck test mul --case mul-int32-witness-rounds --seed 3"
    assert copied(page, card.get_by_role("button").last) == command
    expect(page.locator("#benchmarks")).to_contain_text("mul-large slower")
    assert page.locator("#benchmarks img").evaluate("(i) => i.decode().then(() => i.naturalWidth)")
    page.locator(".used", has_text="30%").click()
    expect(page.locator(".paged code")).to_have_text(["mul-float32-n299"])


def test_a_stale_verdict_is_never_shown_as_right(page, visit, space):
    older = Origin("2026-01-02T03:04:05+00:00", "/nowhere/ops", "another harness")
    cases = [case("mul", "float32")]
    run = Results(cell=NEW, environment=CPU, origin=older, seed=7, selection="mul", cases=cases)
    results.write(space.folder / "out" / NEW, run)
    assert space.run("report").code == 0
    visit(file=space.folder / "out/report.html")
    expect(page.locator("#headline")).to_contain_text("stale")
    expect(page.locator("a.square.stale")).to_have_text("? 1/1")
    page.locator("a.square.stale").click()
    expect(page.locator(".paged")).to_contain_text(f"stale: made {older.made}, seed 7")
    expect(page.locator(".badge.right")).to_have_count(0)


def test_the_first_releases_results_open(page, visit, space):
    with tarfile.open(ROOT / "tests/released/schema-1.tar.gz") as archive:
        archive.extractall(space.folder, filter="data")
    assert space.run("report").code == 0
    visit("cell=cpu-fp16-legacy", space.folder / "out/report.html")
    expect(page.locator("#count")).to_have_text("5 of 5 packages shown.")
    page.get_by_role("link", name="ctc_greedy_decoder", exact=True).click()
    expect(page.locator(".answer")).to_contain_text("2 of 27 right")
    expect(page.locator("#defects li").first).to_contain_text("Releases")


def test_a_partial_cell_has_no_empty_rows_and_says_what_it_lacks(page, visit):
    visit(f"cell={LEGACY}")
    expect(page.locator(".support tbody tr")).to_have_count(3)
    expect(page.locator("#absent")).to_contain_text("41 more did not run in this cell.")
    page.get_by_role("link", name="List them").click()
    expect(page.locator("#count")).to_have_text("41 of 44 packages shown.")


def test_a_click_on_a_type_answers_for_that_type(page, visit):
    visit()
    square(page, "mul", "int8").click()
    expect(page.locator(".answer")).to_contain_text("on int8: 0 of 1 right, 1 crashed.")
    page.get_by_role("link", name="All types").click()
    expect(page.locator(".answer")).to_contain_text(f"In {NEW}: 302 of 304 right")


def test_benchmarks_alone_make_a_page(page, visit, space):
    store_timing(space.folder / "out", "matmul", 3e-3)
    store_timing(space.folder / "out", "sin", 5e-4)
    assert space.run("report").code == 0
    visit(file=space.folder / "out/report.html")
    expect(page.locator("tbody tr")).to_contain_text(["1. matmul3.00×matmul-large"])
    page.fill("[name=q]", "tf.sin")
    expect(page.locator("tbody tr")).to_have_count(0)
    page.get_by_role("link", name="sin", exact=True).click()
    expect(page.locator("#benchmarks tbody")).to_contain_text("sin-large")
    expect(page.locator("#benchmarks")).not_to_contain_text("slower")

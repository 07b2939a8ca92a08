"""What report.html says of shards, fixed cases, GPUs, TFLite and stale results, in Chromium."""

from msgspec.structs import replace
from page_fixtures import CPU, NEW, case, page_of, square
from playwright.sync_api import expect

from common.core.cell import ALL_CELLS
from common.core.results import Results
from common.core.verdict import Cause
from common.reports import results


def test_shards_are_joined_and_a_missing_one_is_not_green(page, visit, space):
    def report_with(shard):
        cases = [case("mul", "float32", f"n{shard}")]
        run = Results(cell=NEW, environment=CPU, shard=f"{shard}/2", cases=cases)
        results.write(space.folder / f"shard{shard}" / NEW, run)
        code = space.run("report", *(f"shard{n + 1}" for n in range(shard))).code
        visit(file=space.folder / "out/report.html")
        return code

    assert report_with(1) == 8
    expect(page.locator(".state.bad")).to_contain_text("incomplete")
    page.get_by_role("link", name="See why").click()
    expect(page.locator("tbody")).to_contain_text("shard 1/2 only")
    assert report_with(2) == 0
    expect(page.locator(".state.good")).to_contain_text("green")
    expect(square(page, "mul", "float32")).to_contain_text("2/2")


def test_a_fixed_case_is_right_and_red_and_its_defect_is_not_live(page, visit, tmp_path_factory):
    cause = Cause("negative-quotient", "defect", "It adds one.")
    fixed = case("div", "int32", status="fixed", causes=(cause,), message="It no longer fails.")
    visit(file=page_of(tmp_path_factory, Results(cell=NEW, environment=CPU, cases=[fixed])))
    expect(page.locator("#red")).to_contain_text("✓ fixed div: 1 case")
    expect(page.locator("a.square.red")).to_contain_text("1/1")
    page.locator("#red a").click()
    expect(page.locator(".paged h4")).to_contain_text("red: recorded as failing ✓ right")
    page.get_by_text("Detail").click()
    page.get_by_role("link", name="negative-quotient").click()
    expect(page.locator(".paged h4")).to_contain_text("not live here")


def test_each_cell_has_its_own_defects_and_says_what_it_ran_on(page, visit, tmp_path_factory):
    emulated = replace(CPU, device="GPU", device_name="An emulator", emulated=True)
    lite = next(cell.name for cell in ALL_CELLS if cell.frontend.reads_tflite)
    places = {"gpu-fp32-new": emulated, NEW: CPU, lite: CPU}
    runs = [Results(cell=c, environment=e, cases=[case("mul", "int8")]) for c, e in places.items()]
    file = page_of(tmp_path_factory, *runs)
    visit(file=file)
    expect(page.locator("h2")).to_contain_text("gpu-fp32-new? OpenVINO 2026.4.1, emulated")
    visit("view=defects&q=bucketize/gpu-first-or-last", file)
    expect(page.locator(".witness dd")).to_contain_text(["[0, 1, 3, 4, 5]", "[0, 5, 5, 5, 5]"])
    expect(page.locator(".command code")).to_contain_text("--device GPU")
    page.select_option("[name=cell]", NEW)
    expect(page.locator(".paged > li")).to_have_count(0)
    visit(f"view=defects&cell={lite}&defect=as-tensorflow", file)
    expect(page.locator(".witness dt")).to_have_text(["Given", "TFLite", "OpenVINO"])


def test_stale_is_explained_and_all_that_changed_is_listed(page, visit, tmp_path_factory):
    changed = tuple(f"ops/package_{n}" for n in range(30))
    run = Results(cell=NEW, environment=CPU, stale=changed, cases=[case("mul", "int8", stale=True)])
    visit(file=page_of(tmp_path_factory, run))
    expect(page.locator("#headline")).to_contain_text("Stale means that files have changed")
    page.get_by_role("link", name="See why").click()
    expect(page.locator(".changed")).to_contain_text(", ".join(changed))

"""Getting about in report.html: the address, the keyboard and a phone."""

from page_fixtures import HOSTILE, LEGACY, copied, square
from playwright.sync_api import expect


def test_the_view_lives_in_the_address(page, visit):
    visit()
    page.select_option("[name=cell]", LEGACY)
    page.locator("[name=q]").press_sequentially("MUL")
    square(page, "mul", "bfloat16").click()
    page.reload()
    expect(page.locator("#defects")).to_contain_text("The cause of legacy-dtypes.")
    assert copied(page, page.locator("#share")).endswith(f"op=mul&cell={LEGACY}&dtype=bfloat16")
    page.go_back()
    expect(page.locator("[name=q]")).to_have_value("MUL")
    expect(square(page, "mul", "bfloat16")).to_be_focused()
    page.go_back()
    expect(page.locator("[name=q]")).to_have_value("")
    expect(page.locator("[name=cell]")).to_have_value(LEGACY)
    visit()
    square(page, "fused", "float32").click()  # far below the first screen
    page.go_back()
    expect(square(page, "fused", "float32")).to_be_focused()
    page.reload()
    expect(square(page, "fused", "float32")).to_be_in_viewport()
    visit("view=constructor&cell=gone&show=%&limit=-1&q=(")
    expect(page.locator("main")).to_contain_text("These results have no cell gone.")


def test_the_keyboard_keeps_its_place_and_is_never_under_the_filters(page, visit):
    on_top = """(element) => {
        const { x, y, height } = element.getBoundingClientRect();
        return [y + 2, y + height - 2].every((at) => element.contains(document.elementFromPoint(x + 5, at)));
    }"""  # noqa: E501
    page.set_viewport_size({"width": 1280, "height": 400})
    visit()
    square(page, "fused", "float32").focus()
    for _ in range(30):
        page.keyboard.press("Shift+Tab")
        assert page.locator(":focus").evaluate(on_top)
    page.locator(".used").evaluate("(bar) => scrollBy(0, bar.getBoundingClientRect().y - 15)")
    assert page.locator("#filters").evaluate(on_top)
    assert page.locator("#share").evaluate(on_top)
    visit("view=cases")
    page.press("#more", "Enter")
    expect(page.locator(".paged > li").nth(20)).to_be_focused()
    page.reload()
    expect(page.locator(".paged > li")).to_have_count(120)


VIEWS = [
    "",
    "view=op&op=mul",
    *(f"view={v}" for v in ("defects", "speed", "models", "cases", "runs")),
]


def test_every_view_fits_a_phone_and_hostile_text_stays_text(page, visit):
    page.set_viewport_size({"width": 375, "height": 700})
    for address in VIEWS:
        visit(address)
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), address
        assert page.locator("img[src=x], a:not([href^='#'], [href^='https:'])").count() == 0
        assert page.title().endswith("layercheck report")
    visit("view=cases&q=cause+of+rounds")
    assert page.locator(".paged p", has_text="The cause of").bounding_box()["width"] > 300
    visit()
    page.locator("#red a").click()
    page.locator(".paged .note a").click()
    expect(page.locator("h2")).to_contain_text(HOSTILE.partition("\x1b")[0])
    assert "\\x1b" in copied(page, page.locator(".paged .copy"))


def test_filters_are_kept_from_tab_to_tab(page, visit):
    visit(f"cell={LEGACY}&q=Mul&dtype=bfloat16&show=refused&family=arithmetic")
    for tab in ("Defects", "Runs", "Slower", "Cases"):
        page.locator("nav").get_by_role("link", name=tab).click()
        expect(page.locator("[aria-current=page]")).to_contain_text(tab)
        expect(page.locator("[name=q]")).to_have_value("Mul")
    expect(page.locator(".paged h4 code")).to_have_text(["mul-bfloat16-plain"])
    page.locator("nav").get_by_role("link", name="Ops").click()
    expect(page.locator("[name=family]")).to_have_value("arithmetic")
    expect(page.locator("[name=cell]")).to_have_value(LEGACY)


def test_a_phone_has_results_on_its_first_screen_and_the_filters_a_tap_away(page, visit):
    page.set_viewport_size({"width": 390, "height": 664})
    for address, first in [
        ("", "a.square"),
        ("view=defects", ".paged h4"),
        ("view=cases", ".paged h4"),
    ]:
        visit(address)
        expect(page.locator(first).first).to_be_in_viewport(ratio=1)
    visit("show=wrong")
    expect(page.locator("[name=show]")).to_be_hidden()
    page.get_by_role("button", name="Filters (1)").click()
    expect(page.locator("[name=show]")).to_be_visible()


def test_our_words_are_explained_in_every_view(page, visit):
    visit("view=runs")
    page.get_by_text("Our words").click()
    for word in ("cell", "witness", "stale"):
        expect(page.locator(f"#words dt:text-is('{word}') + dd")).to_be_visible()

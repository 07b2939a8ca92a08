"""report.html, used in Chromium as a reader would use it."""

import os
import shutil
import tarfile

import pytest
from helpers import BIN, ROOT, Workspace
from msgspec.structs import replace
from playwright.sync_api import expect, sync_playwright

from common.core.environment import Environment
from common.core.files import write_json
from common.core.measurement import BenchResults, Measurement, Timing
from common.core.results import Origin, PackageOps, Results
from common.core.verdict import Cause, Example, Finding, Shown, Verdict
from common.model import result
from common.model.result import Culprit, Result
from common.model.stopwatch import Latency
from common.reports import bench, html, results, support

HOSTILE = "</script><img src=x onerror=\"document.title='hacked'\">'|`\x1b[31m\x00]]>{{7*7}}&#%"
CPU = Environment("2026.4.1", "2.22.0", "A CPU")
NEW, LEGACY = "cpu-fp32-new", "cpu-fp32-legacy"
FAULTS = {
    "rounds": Finding("compare", "values", "1 of 1 values differ", known="rounds"),
    "dies": Finding("infer", "crash", "crashed with SIGSEGV", known="dies"),
    "legacy-dtypes": Finding("convert", "error", "no such type", known="legacy-dtypes"),
    "no-rule": Finding("convert", "error", "no rule", known="no-rule"),
}
WITNESS = Example(
    "rounds",
    inputs=(Shown("a", "int32[1]", "[4097]"),),
    tensorflow=(Shown("y", "int32[1]", "[16785409]"),),
    openvino=(Shown("y", "int32[1]", "[16785408]"),),
)


def case(op, dtype, name="plain", fault=None, **more):
    made = Verdict(f"{op}-{dtype}-{name}", op, "passed", dtype=dtype)
    if found := FAULTS.get(fault):
        cause = Cause(fault, "defect", f"The cause of {fault}.", openvino=">=2025,<2026.5")
        made = replace(
            made, status="known", stage=found.stage, findings=(found,), message=found.message,
            causes=(cause,), rerun=f"layercheck test {op} --case {made.id} --seed 3",
        )  # fmt: skip
    return replace(made, **more)


def store(out, cell, cases):
    subjects = {
        "mul": PackageOps("//ops/mul:test", ("Mul",)),
        "fused": PackageOps("//patterns/fused:test"),
    }
    families = {"mul": "arithmetic", "eye": "linalg", "fused": "arithmetic"}
    run = Results(cell=cell, environment=CPU, families=families, subjects=subjects, cases=cases)
    results.write(out / cell, run)


def store_timing(out, op, openvino):
    seconds = {"openvino": openvino, "tensorflow": 1e-3}
    timings = {engine: Timing([each], 0.01, [each]) for engine, each in seconds.items()}
    found = [Measurement(f"{op}-large", op, 1e6, "GB/s", timings=timings)]
    run = BenchResults(cell=NEW, environment=CPU, threads=1, measurements=found)
    if op == "mul":
        bench.write(out / NEW / bench.FOLDER, run)
    else:  # a plot takes time
        write_json(out / NEW / bench.FOLDER / f"{op}.json", run)


def store_model(out):
    culprit = Culprit(
        ops=["Mul"], nodes=["user/mul"], layers=[], stage="compare", operands=["int32[3]"],
        results=["int32[3]"], findings=[FAULTS["rounds"]], folder="/models/it's here/mul",
        known="rounds", cause="The cause of rounds.", holds_weights=False, holds_data=True,
    )  # fmt: skip
    checked = Result(
        status="failed", model="/models/recommender", kind="SavedModel", signature=None, ir=None,
        cell=LEGACY, environment=CPU, inputs=[], samples=[], seed=0, culprits=[culprit],
    )  # fmt: skip
    write_json(out / LEGACY / "model.json", checked)
    return checked


def store_model_with_every_figure(out):
    plain, name = store_model(out), HOSTILE + "/long_name" * 20
    lost = replace(plain.culprits[0], ops=["AssignVariableOp"], nodes=[name], folder=None)
    errors, agreement = {"FP32": 0.0, "FP16": 2e-3}, {"FP16": 0.985}
    checked = replace(
        plain,
        culprits=[*plain.culprits, lost],
        plan=[result.Remedy("Cut it. To check the rest: --inputs ids --outputs y", [1, 2])],
        forms=[
            result.FormVerdict("FP32", "the conversion", "passed", "f32"),
            result.FormVerdict("FP16", "the default IR", "failed", "f32", "too few digits"),
            result.FormVerdict("default", "that IR in bf16", "skipped"),
        ],
        outputs=[
            result.Output(
                name, "float32[2, 3]", False, 0, 0, 0, 0, 0, errors=errors, agreement=agreement
            )
        ],
        harms=[result.Harm(name, name, 5, "250000 becomes 65504", 1e30)],
        overflow=result.Overflow(name, "Sum", 9e4, 0),
        depth=[
            result.Probe(name, "Mul", n, {"FP32": error, "FP16": 2e-3}, n if n == 2 else None)
            for n, error in enumerate([0.0, 1e-3, 1e30], 1)
        ],
        sketch=[
            result.Box("x", "x", 1, ["input"], [], []),
            result.Box(name, name, 1999, [HOSTILE], [0], []),
            result.Box("user/mul", "user/mul", 1, ["Mul"], [0, 1], [1]),
        ],
        times=result.Times(
            "2x3", "the default IR", Latency(3e-3, 0.1, 9), Latency(1e-3, 0.1, 9),
            [result.SlowLayer(name, "Convolution", 0.6)],
        ),
        kept_irs=[f"/kept/{name}.xml"],
    )  # fmt: skip
    write_json(out / LEGACY / "model.json", checked)


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sample")
    space, out = Workspace(folder, folder / "cache"), folder / "out"
    space.add_op()  # so that, of the real entries, only the shared ones are in it
    hostile = replace(
        case(HOSTILE, HOSTILE, fault="dies"), status="failed", message=HOSTILE, rerun=HOSTILE,
        causes=(Cause(HOSTILE, HOSTILE, HOSTILE, "javascript:alert(1)", HOSTILE, HOSTILE),),
        example=Example(HOSTILE, (Shown(HOSTILE, HOSTILE, HOSTILE),)), warnings=(HOSTILE,),
    )  # fmt: skip
    new = [
        *(case("mul", "float32", f"n{n}", tolerance_used=n / 1000) for n in range(300)),
        case("mul", "bfloat16"),
        case("mul", "int32"),
        case("mul", "int32", "witness-rounds", "rounds", example=WITNESS),
        case("mul", "int8", fault="dies"),
        case("mul", "string", status="skipped"),
        case("eye", "float32", fault="no-rule"),
        case("eye", "float32", "plain-extension"),
        case("fused", "float32", warnings=("SoftmaxFusion did not fire",)),
        *(case(f"op{n}", "float32") for n in range(40)),
    ]
    store(out, NEW, new)
    refused = [case(op, "bfloat16", fault="legacy-dtypes") for op in ("mul", "op1")]
    store(out, LEGACY, [*refused, case("mul", "float32"), hostile])
    for op, seconds in [("mul", 2e-3), ("op1", 5e-4), ("op2", 7e-3)]:
        store_timing(out, op, seconds)
    store_model_with_every_figure(out)
    assert space.run("report").code == 0
    return out / "report.html"


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("google-chrome")
    if not program:
        pytest.skip("needs chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser):
    """A script's error fails the test, and so does a request for anything but the file."""
    context = browser.new_context(permissions=["clipboard-read", "clipboard-write"], offline=True)
    page, faults = context.new_page(), []
    page.on("pageerror", faults.append)
    page.on("request", lambda sent: sent.url.startswith("file:") or faults.append(sent.url))
    yield page
    context.close()
    assert not faults


@pytest.fixture
def visit(page, sample):
    def visit(address="", file=sample):
        page.goto("about:blank")
        page.goto(f"{file.as_uri()}#{address}")

    return visit


def square(page, op, dtype):
    return page.locator(f'a[aria-label^="{op}, {dtype}:"]')


def copied(page, button):
    button.click()
    expect(page.locator("#spoken")).to_have_text("Copied")
    return page.evaluate("navigator.clipboard.readText()")


@pytest.mark.parametrize(
    ("verdict", "outcome"),
    [
        (case("a", "b", status="fixed"), "right"),
        (case("a", "b", fault="rounds", status="failed"), "wrong"),
        (case("a", "b", fault="dies", findings=(FAULTS["dies"], FAULTS["rounds"])), "wrong"),
        (case("a", "b", fault="dies", stage="reference"), "untested"),
        (case("a", "b", fault="rounds", findings=(Finding("compare", "bound", ""),)), "untested"),
        (case("a", "b", status="known"), "untested"),
    ],
)
def test_the_outcome_is_what_openvino_did_and_not_what_was_expected(verdict, outcome):
    assert support.outcome(verdict) == outcome


def test_a_witness_alone_does_not_say_that_a_type_never_works():
    witness = case("mul", "int32", "witness-rounds", "rounds", example=WITNESS)
    [row] = support.of([witness, case("mul", "int8", fault="dies")]).rows
    assert (row.never_right("int32"), row.never_right("int8")) == (False, True)


def test_the_extension_is_called_needed_only_where_it_helps():
    refused, extended = case("a", "b", fault="no-rule"), case("a", "b", "plain-extension")
    assert support.of([case("a", "b", "other"), refused, extended]).needs_extension
    assert not support.of([case("a", "b"), extended]).needs_extension
    named_so = case("a", "b", "witness-sign-extension", example=Example("sign-extension", ()))
    assert not support.uses_extension(named_so)


def test_a_fixed_case_is_reported_after_its_entry_has_been_removed():
    fixed = case("a", "b", fault="rounds", status="fixed", findings=())
    run = Results(cell=NEW, environment=CPU, cases=[fixed])
    assert "The cause of rounds." in html.render([run])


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
    expect(page.locator("#count")).to_have_text("0 of 44 packages shown.")
    page.click("#clear")
    expect(page.locator("#count")).to_have_text("44 of 44 packages shown.")
    expect(square(page, "mul", "bfloat16")).to_have_text("⊘ 0/1")


def test_an_ops_view_has_its_witnesses_releases_bound_and_benchmarks(page, visit):
    visit()
    square(page, "mul", "int32").click()
    card = page.locator("#defects > ol > li")
    expect(card).to_have_count(1)
    expect(card.locator(".witness dd")).to_contain_text(["[4097]", "[16785409]", "[16785408]"])
    expect(card).to_contain_text("from 2025, fixed in 2026.5")
    command = "layercheck test mul --case mul-int32-witness-rounds --seed 3"
    assert copied(page, card.get_by_role("button")) == command
    expect(page.locator("#benchmarks")).to_contain_text("mul-large slower")
    assert page.locator("#benchmarks img").evaluate("(i) => i.decode().then(() => i.naturalWidth)")
    page.locator(".used", has_text="30%").click()
    expect(page.locator(".paged code")).to_have_text(["mul-float32-n299"])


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


def test_a_models_culprit_leads_to_its_op_even_with_no_tests_beside_it(page, visit, space):
    visit()
    page.get_by_text("1 model check failed").click()
    command = "nox -s layercheck -- replay '/models/it'\"'\"'s here/mul' --frontend legacy"
    assert copied(page, page.locator(".model .cards .copy")) == command
    page.locator(".model").get_by_role("link", name="Mul", exact=True).click()
    expect(page.locator("h2")).to_have_text("mul Mul")
    store_model(space.folder / "out")
    assert space.run("report").code == 0
    visit(file=space.folder / "out/report.html")
    expect(page.locator(".model")).to_contain_text("Culprit 1: Mul at user/mul")


def test_a_model_shows_its_forms_figures_plot_and_graph(page, visit):
    visit("view=models")
    marks = ["· was right", "≠ silently wrong", "· not run"]  # a result with no origin is stale
    expect(page.locator(".forms .badge")).to_have_text(marks)
    shown = {
        ".outputs": "0 at FP322.0e-3 at FP1698.5% at FP16",
        ".steps code": "--inputs ids --outputs y",
        ".harms": "250000 becomes 65504",
        ".model": "could overflow",
        ".times": "SLOWER: it takes 3.00 times as long",
        ".irs": "/kept/",
        ".graph summary": "2,001 ops",
        ".blamed": "culprit 1 Mul user/mul",
    }
    for place, words in shown.items():
        expect(page.locator(place)).to_contain_text(words)
    plot = page.locator(".plot svg").bounding_box()
    dots = [dot.bounding_box() for dot in page.locator(".plot .series0 circle").all()]
    heights = [1 - (dot["y"] + dot["height"] / 2 - plot["y"]) / plot["height"] for dot in dots]
    assert heights == pytest.approx([0, 0.5, 1], abs=0.01)  # from 1e-8 to 1e2
    edge, first, _, last = (
        each.bounding_box() for name in (".edge", ".box") for each in page.locator(name).all()
    )
    assert first["y"] < edge["y"] < first["y"] + first["height"]
    assert last["y"] < edge["y"] + edge["height"] < last["y"] + last["height"]


def test_an_older_releases_model_shows(page, visit, space):
    with tarfile.open(ROOT / "tests/released/with-a-model.tar.gz") as archive:
        archive.extractall(space.folder, filter="data")
    assert space.run("report").code == 0
    visit("view=models", space.folder / "out/report.html")
    expect(page.locator(".model h3")).to_contain_text("in cpu-fp32")
    expect(page.locator(".model")).to_contain_text("Culprit 1: ")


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


def test_the_first_releases_results_open(page, visit, space):
    with tarfile.open(ROOT / "tests/released/schema-1.tar.gz") as archive:
        archive.extractall(space.folder, filter="data")
    assert space.run("report").code == 0
    visit("cell=cpu-fp16-legacy", space.folder / "out/report.html")
    expect(page.locator("#count")).to_have_text("5 of 5 packages shown.")
    page.get_by_role("link", name="ctc_greedy_decoder", exact=True).click()
    expect(page.locator(".answer")).to_contain_text("2 of 27 right")
    expect(page.locator("#defects li").first).to_contain_text("Releases")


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

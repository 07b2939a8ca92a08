"""A model's part of report.html, in Chromium."""

import tarfile

import pytest
from helpers import ROOT
from msgspec import to_builtins
from msgspec.structs import replace
from page_fixtures import copied, store_model
from playwright.sync_api import expect

from common.core.files import write_json
from common.model import result
from common.reports import html
from common.reports.model_check import ModelCheck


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


def test_a_quantised_model_shows_its_cost_and_each_layers_noise(page, visit, space):
    layers = [result.LayerNoise(f"layer{n}", "Conv2D", "c", 0.01**n, 1.0) for n in (2, 0, 1)]
    found = result.Quantisation(
        dynamic_group_size=32,
        against="TensorFlow",
        calls=40,
        costs=[result.OutputCost("y", 0.5, 0.05, 0.95, 40, False)],
        layers=layers,
        out_of_range=[result.OutOfRange("x", "input", (0, 255), (-1, 1), 0.5, 0.7, 0.9)],
    )
    checked = replace(store_model(space.folder), culprits=[], depth=[], quantisation=found)
    write_json(space.folder / "out/cpu-fp32-new/model.json", checked)
    assert space.run("report").code == 0
    visit("view=models", space.folder / "out/report.html")
    for words in ("38 of 40 (95.0%); OVER your limit", "calibrated for 0 to 255", "groups of 32"):
        expect(page.locator(".price")).to_contain_text(words)
    height = page.locator(".noise svg").bounding_box()["height"]
    bars = [bar.bounding_box()["height"] / height for bar in page.locator(".noise rect").all()]
    assert bars == pytest.approx([0, 1, 0.5], abs=0.01)
    expect(page.locator(".noise tbody tr").first).to_contain_text("layer0")


def test_an_older_releases_model_shows(page, visit, space):
    with tarfile.open(ROOT / "tests/released/with-a-model.tar.gz") as archive:
        archive.extractall(space.folder, filter="data")
    assert space.run("report").code == 0
    visit("view=models", space.folder / "out/report.html")
    expect(page.locator(".model h3")).to_contain_text("in cpu-fp32")
    expect(page.locator(".model")).to_contain_text("Culprit 1: ")


@pytest.mark.parametrize(
    ("status", "headline", "looks"),
    [("passed", "green (models only)", "good"), ("inconclusive", "1 model inconclusive", "bad")],
)
def test_only_a_model_that_passed_looks_right(page, visit, tmp_path, status, headline, looks):
    form = result.FormVerdict("FP32", "the conversion", status, "f32")
    reasons = ["Every output is constant."] * (status == "inconclusive")
    checked = replace(
        store_model(tmp_path), status=status, culprits=[], forms=[form], reasons=reasons
    )
    check = ModelCheck(
        checked.model, checked.cell, status, "", [], [], to_builtins(checked), {"bits": []}
    )
    (tmp_path / "report.html").write_text(html.render([], models=[check]), encoding="utf-8")
    visit(file=tmp_path / "report.html")
    expect(page.locator(f".state.{looks}")).to_contain_text(headline)
    expect(page.locator(".model h3")).to_contain_text(f"{status} recommender")
    expect(page.locator(".model .badge.right")).to_have_count(0 if reasons else 2)
    expect(page.get_by_text("Every output is constant.")).to_have_count(len(reasons))
    page.fill("[name=q]", "ResizeBicubic")  # with no run, there is still an answer
    expect(page.locator("#named")).to_contain_text("resize_bicubic can test it")

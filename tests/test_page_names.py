"""report.html answers for any of TensorFlow's ops, in every view."""

import msgspec
import pytest
from helpers import ROOT
from page_fixtures import CPU, LEGACY, NEW, case, page_of
from playwright.sync_api import expect

from common.core.results import PackageOps, Results
from common.known import signatures
from common.reports import op_names

PACKAGES = {
    "matmul": ("MatMul", "BatchMatMul", "BatchMatMulV2"),
    "matrix_diag": ("MatrixDiag",),
    "eye": ("MatrixDiagV3", "MatrixSetDiagV3", "MatrixDiag"),
    "sparse_segment_mean": ("SparseSegmentMean",),
    "gather": ("GatherV2", "Gather"),
    "sum": ("Sum",),
}
CASES = [
    case("matmul", "float32", "rank2", tf_ops=("MatMul",)),
    case("matmul", "int32", "rank2", "rounds", tf_ops=("MatMul",)),
    case("matmul", "float32", "batch", "dies", tf_ops=("BatchMatMulV2",)),
    case("matrix_diag", "float32"),
    case("eye", "float32", "old", tf_ops=("MatrixDiag",)),
    case("eye", "float32", fault="no-rule", tf_ops=("MatrixDiagV3",)),
    case("sparse_segment_mean", "float32"),
    case("gather", "float32", fault="dies"),  # as an older release stored it
    case("sum", "string", status="skipped", message="it needs the tokenizers"),
]


@pytest.fixture(scope="module")
def named(tmp_path_factory):
    subjects = {name: PackageOps(f"//ops/{name}:test", ops) for name, ops in PACKAGES.items()}
    new = Results(cell=NEW, environment=CPU, subjects=subjects, cases=CASES)
    return page_of(
        tmp_path_factory, new, msgspec.structs.replace(new, cell=LEGACY, cases=CASES[:1])
    )


def test_each_name_gets_its_own_answer(page, visit, named):
    answers = {
        "ResizeBicubic": "⊘ not translated ResizeBicubic: The new frontend has no rule",
        "Svd": "⊘ not translated Svd: no package tests it",
        "tf.linalg.det()": "not translated MatrixDeterminant",
        "SaveV2": "not covered SaveV2: The TensorFlow frontend of OpenVINO 2026.4.1 translates it",
        " tf.raw_ops.Conv2D ": "not run Conv2D: conv2d can test it",
        "tf.strings.split": "not run StringSplitV2",
        "segment_mean": "not translated SegmentMean",
        "tf.linalg.diag": f"MatrixDiagV3 in {NEW}: 0 of 1 right, 1 refused",
        "tf.matmul": f"MatMul in {NEW}: 1 of 2 right, 1 silently wrong",
        "batchmatmulv2": f"BatchMatMulV2 in {NEW}: 0 of 1 right, 1 crashed",
        "BatchMatMul": "not run BatchMatMul: matmul can test it",
        "GatherV2": "These results do not tell GatherV2 from the other ops of its package",
        "tf.math.reduce_sum": "untested (it needs the tokenizers)",
        "tf.nn.moments": "No single op is known for tf.nn.moments",
    }
    visit(file=named)
    for typed, answer in answers.items():
        page.fill("[name=q]", typed)
        expect(page.locator("#named")).to_contain_text(answer)
    page.select_option("[name=cell]", LEGACY)
    page.fill("[name=q]", "Svd")
    expect(page.locator("#named .badge")).to_have_text("· not covered")
    page.fill("[name=q]", "Conv2D")
    expect(page.locator("#named code")).to_have_text("layercheck test Conv2D --frontend legacy")


def test_no_op_gets_the_row_or_the_cases_of_another(page, visit, named):
    visit("q=SegmentMean", named)
    expect(page.locator(".support")).to_have_count(0)
    page.fill("[name=q]", "MatrixDiagV3")
    expect(page.locator("a.square")).to_have_text(["⊘ 0/1"])
    page.click("a.square")
    expect(page.locator(".answer")).to_contain_text(f"MatrixDiagV3 in {NEW}, on float32: 0 of 1")
    expect(page.locator(".paged h4 code")).to_have_text(["eye-float32-plain"])


def test_a_typo_and_a_filter_are_told_from_an_untested_op(page, visit, named):
    visit("q=ResizeBicubix", named)
    expect(page.locator("#nothing")).to_contain_text("TensorFlow has no op of that name")
    visit("q=SparseSegmentMean&show=crash", named)
    expect(page.locator("#hidden")).to_contain_text("The filters hide 1 row")
    expect(page.locator("#named")).to_contain_text("1 of 1")
    page.get_by_role("link", name="Drop them").click()
    expect(page.locator("a.square").first).to_contain_text("1/1")


def test_every_tab_answers(page, visit, named):
    visit("q=ResizeBicubic", named)
    for tab in ("Slower", "Models", "Cases", "Runs", "Defects"):
        page.locator("nav").get_by_role("link", name=tab).click()
        expect(page.locator("[aria-current=page]")).to_contain_text(tab)
        expect(page.locator("#named")).to_contain_text("not translated")
    expect(page.locator(".paged h4")).to_contain_text(["resize_bicubic/no-conversion-rule"])


def test_the_lists_name_real_ops_and_the_pinned_release():
    names = op_names.gather(ROOT / "ops", [])
    assert {op for ops in names.functions.values() for op in ops} <= set(signatures.of_ops())
    assert f'"openvino=={names.release}"' in (ROOT / "pyproject.toml").read_text()

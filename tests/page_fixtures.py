"""Made-up results for report.html, and a browser to read it in."""

import shutil

import pytest
from helpers import ROOT, Workspace
from msgspec.structs import replace
from playwright.sync_api import expect, sync_playwright

from common.core.environment import Environment
from common.core.files import write_json
from common.core.measurement import BenchResults, Measurement, Timing
from common.core.results import PackageOps, Results
from common.core.verdict import Cause, Example, Finding, Shown, Verdict
from common.model import result
from common.model.result import Culprit, Result
from common.model.stopwatch import Latency
from common.reports import bench, html, recorded, results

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


def page_of(tmp_path_factory, *runs):
    """With the shipped entries."""
    path = tmp_path_factory.mktemp("page") / "report.html"
    path.write_text(html.render(runs, recorded.load(ROOT / "ops", pytest.fail)), encoding="utf-8")
    return path


@pytest.fixture(scope="session")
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
